#pragma once

#include "engine/analysis/checks/check_settings.h"

namespace tidemark {

/// An update with readings, as the checks see it.
struct Report {
    Time time;
    float median = 0;
    float low = 0;
    float high = 0;
    std::uint32_t count = 1;

    bool operator==(const Report&) const = default;
};

/// What learnt limits take from the fleet, so that a very steady station is not flagged for a trifle.
struct FleetHabits {
    /// Between the quartiles of the stations' medians; 0 for a fleet that is too small to have them.
    double spread = 0;
    /// The share of reports that equal their station's last.
    double repeatShare = 0.5;
};

struct QartodFlags {
    /// Of the report before this one: a spike shows only when the values have come back.
    Flag spike = Flag::NotEvaluated;
    Flag rate = Flag::NotEvaluated;
    Flag flat = Flag::NotEvaluated;
};

Flag grossRangeFlag(const Report& report, const CheckSettings& settings);

/// The QARTOD tests that compare a station's report with its earlier ones.
class QartodSeries {
public:
    /// A report that equals the last, time and all, is a repeat, and is not evaluated. An earlier time starts the
    /// series anew.
    QartodFlags add(const Report& report, const CheckSettings& settings, const FleetHabits& fleet);

    std::uint64_t reports() const { return m_reports; }
    const Report& last() const { return m_last; }
    const Report& beforeLast() const { return m_before; }
    Time flatSince() const { return m_flatSince; }
    bool repeatsItself() const { return m_run > 0; }
    /// The mean size of a change between reports.
    double usualStep() const { return m_usualStep; }
    /// A median of fewer readings than usual is less sure, so learnt limits are wider for it by this factor.
    double leewayFor(const Report& report) const;

    template <typename Archive>
    void fields(Archive& archive)
    {
        for (Report* const report : {&m_last, &m_before}) {
            archive(report->time, report->median, report->low, report->high, report->count);
        }
        archive(m_reports, m_usualStep, m_usualGap, m_usualBlur, m_flatSince, m_run, m_longestRun, m_repeats,
                m_repeatsBeforeRun, m_peaks, m_troughs);
    }

private:
    /// A median that no later one has reached, and the time of the report after it.
    struct Extreme {
        double value = 0;
        Time next;
    };

    Flag spikeFlag(const Report& next, const CheckSettings& settings, const FleetHabits& fleet) const;
    Flag rateFlag(const Report& report, const CheckSettings& settings, const FleetHabits& fleet) const;
    Flag flatFlag(const Report& report, const CheckSettings& settings, const FleetHabits& fleet) const;
    void followFlatLine(const Report& report, double tolerance);
    void followExtremes(std::vector<Extreme>& extremes, double value, Time time, double tolerance);
    void learn(const Report& report);
    bool knowsItsHabits() const;

    Report m_last;
    Report m_before;
    std::uint64_t m_reports = 0;
    double m_usualStep = 0;
    /// In seconds.
    double m_usualGap = 0;
    /// The mean of 1 / sqrt(count), to which the error of a median is proportional.
    double m_usualBlur = 1;
    /// The first of the latest reports that all lie within the tolerance of each other.
    Time m_flatSince;
    /// Reports in a row that were within the tolerance of the one before.
    std::uint64_t m_run = 0;
    std::uint64_t m_longestRun = 0;
    std::uint64_t m_repeats = 0;
    std::uint64_t m_repeatsBeforeRun = 0;
    /// Only with a tolerance. The troughs are negated.
    std::vector<Extreme> m_peaks;
    std::vector<Extreme> m_troughs;
};

} // namespace tidemark
