#pragma once

#include "engine/formats/netcdf/netcdf_column.h"

namespace tidemark {

/// A variable of quality flags, and which of its values mark a reading as bad.
class QualityFlags {
public:
    /// The flags' meanings decide. Without those, flags that are text, or that a file names as Argo's or like them,
    /// are bad at 3 and 4. Nothing if the scheme is unknown.
    static std::optional<QualityFlags> of(const NetcdfFile& file, NetcdfColumn flags, bool mayBeArgos);

    NetcdfColumn& column() { return m_column; }
    const NetcdfColumn& column() const { return m_column; }
    bool canMarkBad() const { return !m_bad.empty(); }
    bool marksBad(NetcdfColumn::Place place) const;

private:
    /// A flag is in this state if its bits under the mask have this value or, without a value, if any is set. A flag
    /// that is text counts as its first character.
    struct State {
        std::uint64_t mask = UINT64_MAX;
        std::optional<std::uint64_t> value;
    };

    explicit QualityFlags(NetcdfColumn column) : m_column(std::move(column)) {}

    bool readMeanings();
    bool readAssessedBits(const NetcdfFile::Attributes& attributes, std::string_view prefix);

    NetcdfColumn m_column;
    std::vector<State> m_bad;
};

} // namespace tidemark
