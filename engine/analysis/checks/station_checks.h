#pragma once

#include "engine/analysis/checks/peer_checks.h"
#include "engine/analysis/checks/qartod.h"
#include "engine/analysis/checks/silence_watch.h"
#include "engine/core/alert.h"

#include <limits>

namespace tidemark {

/// What the checks make of a station's latest update.
struct Verdict {
    /// Both NaN if it holds no readings.
    float median = std::numeric_limits<float>::quiet_NaN();
    /// Among the medians of the stations that hold readings.
    float percentile = std::numeric_limits<float>::quiet_NaN();
    /// In the order of Check. The spike flag is that of the station's report before.
    std::array<Flag, checkCount> flags = {Flag::NotEvaluated, Flag::NotEvaluated, Flag::NotEvaluated,
                                          Flag::NotEvaluated, Flag::NotEvaluated, Flag::NotEvaluated,
                                          Flag::NotEvaluated};

    Flag& operator[](Check check) { return flags[static_cast<std::size_t>(check)]; }
    Flag operator[](Check check) const { return flags[static_cast<std::size_t>(check)]; }
    /// One bit for each check that flags it.
    std::uint32_t raised() const;
};

/// Runs every check on every update, and words an alert when a station's flag goes up.
class StationChecks {
public:
    explicit StationChecks(const CheckSettings& settings);

    /// A live station has the time at which it was heard here, and its silences are measured by that clock.
    const Verdict& update(StationId id, std::string_view name, const Report& report, std::optional<Time> heardAt,
                          std::vector<Alert>& alerts);
    /// An empty update: the station has left on purpose, so its silence is no fault.
    const Verdict& withdraw(StationId id);
    /// Its readings change without an update: they expire (NaN), or are loaded.
    void set(StationId id, float median);

    /// The next station that is overdue by the data's clock, or by the wall clock.
    std::optional<SilenceWatch::Silence> nextSilence(Time now, bool byWallClock);
    Alert alertOf(const SilenceWatch::Silence& silence, std::string_view name, bool byWallClock) const;
    /// Whether it comes to this recorded alert by itself, from the same updates.
    bool wouldRaise(const Alert& alert) const;

    /// With the percentile and the silence as they are now.
    Verdict current(StationId id) const;
    /// The same without the percentile, which takes a search.
    Verdict flagsOf(StationId id) const;
    /// How many stations have had an alert.
    std::uint32_t flagged() const { return m_flagged; }
    /// Between a station's reports, in data time.
    Duration usualGap() const;
    /// Station i becomes the one that had the id `old[i]`, or a new one if that is out of range.
    void renumber(const std::vector<StationId>& old);

    template <typename Archive>
    void fields(Archive& archive)
    {
        archive(m_stations, m_dataSilence, m_repeatShare, m_usualStep, m_reports);
        recount();
    }

private:
    struct Station {
        Verdict verdict;
        QartodSeries series;
        PeerChecks place;
        /// For each check, the passes that it still takes before it may alert again.
        std::array<std::uint8_t, checkCount> quiet = {};
        /// Meanwhile only a worse flag than this alerts.
        // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): it is set before `quiet` lets it be read.
        std::array<Flag, checkCount> alerted = {};
        bool flagged = false;
        bool live = false;

        template <typename Archive>
        void fields(Archive& archive)
        {
            archive(verdict.median, verdict.percentile, verdict.flags, series, place, quiet, alerted, flagged);
        }
    };

    Station& at(StationId id);
    void raise(Station& station, std::string_view name, const OtherStations& others, const Report& report,
               std::vector<Alert>& alerts);
    void mark(Station& station);
    void recount();

    CheckSettings m_settings;
    std::vector<Station> m_stations;
    FleetRanks m_ranks;
    /// It hears every station, so that a replay finds it in the same state; a live one's silences are passed over.
    SilenceWatch m_dataSilence;
    SilenceWatch m_wallSilence;
    /// Over the latest reports of all stations.
    double m_repeatShare = 0.5;
    double m_usualStep = 0;
    std::uint64_t m_reports = 0;
    std::uint32_t m_flagged = 0;
};

} // namespace tidemark
