#pragma once

#include "engine/analysis/checks/check_settings.h"
#include "engine/analysis/checks/report_schedule.h"
#include "engine/analysis/saved_reading.h"

namespace tidemark {

/// An update with readings, as the checks see it.
struct Report {
    Time time;
    double median = 0;
    double low = 0;
    double high = 0;
    std::uint32_t count = 1;

    bool operator==(const Report&) const = default;

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(time, SavedReading{median}, SavedReading{low}, SavedReading{high}, count);
    }
};

/// The fleet-wide figures that learnt limits use, so that a very steady station is not flagged for a small change.
struct FleetBaseline {
    /// The distance between the quartiles of the stations' medians; 0 if the fleet is too small to have quartiles.
    double spread = 0;
    /// The share of reports that equal their station's last.
    double repeatShare = 0.5;
};

struct QartodFlags {
    /// This flag is about the previous report, since a spike shows only when the values have come back.
    Flag spike = Flag::NotEvaluated;
    Flag rate = Flag::NotEvaluated;
    Flag flat = Flag::NotEvaluated;
};

Flag grossRangeFlag(const Report& report, const CheckSettings& settings);

/// The QARTOD tests that compare a station's report with its earlier ones.
class QartodSeries {
public:
    /// A report that equals the last, time and all, is a repeat, and is not evaluated. An earlier time means that the
    /// station's clock was set: that is a gap, and what was learnt is kept.
    QartodFlags add(const Report& report, const CheckSettings& settings, const FleetBaseline& fleet);

    std::uint64_t reports() const { return m_reports; }
    const Report& last() const { return m_last; }
    const Report& beforeLast() const { return m_before; }
    /// The time of the last report, less the length of its flat line.
    Time flatSince() const;
    /// The time since the last report by the station's own clock, or zero if that is a gap or there was none.
    Duration intervalTo(const Report& report) const;
    bool repeatsItself() const { return m_run > 0; }
    /// The mean size of a change between reports.
    double usualChange() const { return m_usualChange; }
    /// The factor by which learnt limits widen for this report: a median of fewer readings than usual is less certain.
    double leewayFor(const Report& report) const;

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_last, m_before, m_reports, m_usualChange);
        if (isVersion1(archive)) { // It has the mean interval in place of a schedule, and flat lines in real time.
            double interval = 0;
            archive(interval, m_usualMedianError, m_flatStart);
            m_flatEnd = m_last.time;
            m_schedule = ReportSchedule::withPeriod(interval);
        } else {
            archive(m_schedule, m_usualMedianError, m_flatStart, m_flatEnd);
        }
        archive(m_run, m_longestRun, m_repeats, m_repeatsBeforeRun, m_peaks, m_troughs);
    }

private:
    /// A median that no later one has reached, and the time of the report after it.
    struct Extreme {
        double value = 0;
        Time next;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(value, next);
            value = isVersion1(archive) ? roundedToFloat(value) : value;
        }
    };

    Flag spikeFlag(const Report& next, const CheckSettings& settings, const FleetBaseline& fleet) const;
    Flag rateFlag(const Report& report, const CheckSettings& settings, const FleetBaseline& fleet) const;
    Flag flatFlag(const CheckSettings& settings, const FleetBaseline& fleet) const;
    Duration flatTimeOf(Duration interval, const CheckSettings& settings) const;
    void trackFlatLine(const Report& report, const CheckSettings& settings);
    void trackExtremes(std::vector<Extreme>& extremes, double value, double tolerance);
    void learn(const Report& report);
    bool hasLearntLimits() const;
    double learntLimit(double leeway, const FleetBaseline& fleet) const;

    Report m_last;
    Report m_before;
    std::uint64_t m_reports = 0;
    double m_usualChange = 0;
    /// The mean of 1 / sqrt(count), to which the error of a median is proportional.
    double m_usualMedianError = 1;
    /// Between these times all reports have been within the tolerance of each other. They and the extremes' times are
    /// on a clock of their own, which advances by flatTimeOf() each interval.
    Time m_flatStart;
    Time m_flatEnd;
    /// Reports in a row that were within the tolerance of the one before.
    std::uint64_t m_run = 0;
    std::uint64_t m_longestRun = 0;
    std::uint64_t m_repeats = 0;
    std::uint64_t m_repeatsBeforeRun = 0;
    /// These are kept only if the flat-line check has a tolerance. The troughs are negated.
    std::vector<Extreme> m_peaks;
    std::vector<Extreme> m_troughs;
    ReportSchedule m_schedule;
};

} // namespace tidemark
