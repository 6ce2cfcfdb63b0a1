#pragma once

#include "engine/formats/row.h"

namespace tidemark {

/// The series of a simulator that the user has chosen. A station's series have consecutive numbers.
class SimSeries {
public:
    /// What a simulator has.
    struct Offer {
        std::string input;
        /// The first is the one that plays unless others are chosen.
        std::vector<Variable> variables;
        /// What --group calls its groups. Empty if it has none.
        std::string groupColumn;
    };

    /// Throws UsageError for a variable or a group's column that is not on offer.
    SimSeries(Offer offer, const ColumnChoice& choice);

    /// How many series each station has.
    std::uint32_t perStation() const { return static_cast<std::uint32_t>(m_chosen.size()); }
    /// The place in the offer of a series' variable.
    std::size_t variableOf(std::uint32_t series) const { return m_chosen[series % perStation()]; }
    std::uint32_t stationOf(std::uint32_t series) const { return series / perStation(); }
    /// See SeriesName::packed().
    std::string packedName(std::uint32_t series, std::string_view station, std::string_view group) const;
    /// Puts the chosen variables into a layout that describes the usual one.
    Layout describe(Layout layout) const;
    /// The number of updates that this many reports of stations make.
    std::optional<std::uint64_t> updatesIn(std::optional<std::uint64_t> reports) const;

private:
    void choose(const std::string& wanted);

    Offer m_offer;
    std::vector<std::size_t> m_chosen;
    /// Their names in rows. Empty without --variables.
    ColumnNames m_names;
    bool m_grouped;
};

} // namespace tidemark
