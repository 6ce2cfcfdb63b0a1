// The functions of NeighbourCheck that decide whether a station is at fault.

#include "engine/analysis/checks/neighbours/neighbour_check.h"

#include "engine/analysis/running_mean.h"
#include "engine/core/precision.h"

#include <cmath>

namespace tidemark {
namespace {

constexpr std::uint8_t grossReportsToRaise = 3;
constexpr std::uint8_t cleanReportsToClear = 6;
/// A score of 1 is this many times the difference that is expected.
constexpr double grossDifference = 3;

std::uint8_t lengthened(std::uint8_t run, bool goesOn)
{
    return goesOn ? static_cast<std::uint8_t>(std::min(run + 1, 100)) : 0;
}

/// Moves an estimate of the 85th percentile a small step towards the value.
void followPercentile(double& estimate, double value)
{
    estimate = std::max(1e-3, estimate * (1 + 0.005 * ((value > estimate ? 1 : 0) - 0.15)));
}

} // namespace

struct NeighbourCheck::Test {
    /// The difference that counts as usual for a report.
    double allowedFor(const Comparison::Summary& summary, double usualChange) const
    {
        return summary.expected + disagreementsAllowed * summary.disagreement + ownChangesAllowed * usualChange;
    }

    /// See Comparison::summarise().
    double dissent = 0;
    double disagreementsAllowed = 0;
    double ownChangesAllowed = 0;
    /// The reports' weight that the lasting score covers.
    double lookback = 0;
    /// The limit of the lasting score is the larger of the first, and the second times the fleet's usual score.
    double leastLimit = 0;
    double usualScoresAllowed = 0;
    /// A report is gross at this many times that limit.
    double limitsForGross = 0;
};

struct NeighbourCheck::Outcome {
    Outcome() = default;
    Outcome(const Comparison::Summary& summary, double allowed)
        : score(summary.agreed / allowed), scoreNow((summary.agreed + summary.sinceThen) / allowed),
          isStanding((summary.middle + 2 * summary.sinceThen > 0) == (summary.middle > 0))
    {
    }

    double score = 0;
    /// As if the neighbours had reported just now.
    double scoreNow = 0;
    /// It is false if the station has since come more than half of the way back.
    bool isStanding = false;
};

NeighbourFinding NeighbourCheck::judgeByLimit(Station& station, const Comparison& levels) const
{
    if (!levels.isEnough()) {
        return {};
    }
    const Comparison::Summary summary = levels.summarise(0.5);
    const double difference = summary.middle + summary.sinceThen;
    // The rounding takes away the error of the subtraction, so that a difference at the limit passes.
    const bool isPast = roundedToFloat(std::abs(difference)) > roundedToFloat(m_limit.value_or(0));
    station.reportsPastLimit = lengthened(station.reportsPastLimit, isPast);
    return {.flag = station.reportsPastLimit >= grossReportsToRaise ? Flag::Suspect : Flag::Pass, .amount = difference};
}

/// After a break in the reports, the first stations to return have no one to be compared with, so the last finding
/// stands for a while. That does not go for a leap.
void NeighbourCheck::settleSharing(Station& station, NeighbourFinding& finding)
{
    constexpr std::uint8_t mostReportsAlone = 6;
    constexpr double usualChangesInALeap = 10;
    station.reportsAlone = lengthened(station.reportsAlone, finding.flag == Flag::NotEvaluated);
    if (station.reportsAlone == 0 || station.reportsAlone > mostReportsAlone) {
        station.sharesLevel = finding.sharesLevel;
        station.sharesChange = finding.sharesChange;
    }
    const auto& [last, before, earlier] = station.reports;
    const double gaps = toSeconds(elapsed(before.time, last.time)) / station.gaps.seconds;
    const bool hasLeapt =
        std::abs(last.value - before.value) > usualChangesInALeap * station.usualChange * std::max(1.0, gaps);
    finding.sharesLevel = station.sharesLevel;
    finding.sharesChange = station.sharesChange && (!hasLeapt || finding.flag != Flag::NotEvaluated);
}

/// Where stations keep levels of their own, as in harbours and rivers, a difference of level says less.
double NeighbourCheck::levelLeeway() const
{
    static const DistanceCurve::Step distance = DistanceCurve::stepOf(140);
    constexpr double ratioInWeather = 1.7;
    const double change = m_changes.at(distance);
    const double excess = change > 0 ? m_levels.at(distance) / change / ratioInWeather : 1;
    return std::clamp(excess * excess, 1.0, 3.0);
}

void NeighbourCheck::weigh(const Test& test, const Outcome& outcome, double usualScore, double weight,
                           Evidence& evidence)
{
    constexpr double largestScoreCounted = 1.5;
    constexpr double shareOfLimitToStayRaised = 0.7;
    updateMean(evidence.lasting, std::clamp(outcome.score, -largestScoreCounted, largestScoreCounted),
               weight / test.lookback);
    const double limit = std::max(test.leastLimit, test.usualScoresAllowed * usualScore);
    const double size = outcome.isStanding ? std::abs(outcome.score) : 0;
    const double lasting = std::abs(evidence.lasting);
    const bool goesOn = outcome.score * evidence.lasting > 0;
    evidence.grossRun = lengthened(evidence.grossRun, size > test.limitsForGross * limit);
    evidence.cleanRun = lengthened(evidence.cleanRun, size < limit / 2 || !goesOn);
    if (evidence.isRaised && evidence.cleanRun >= cleanReportsToClear) { // It has been mended.
        evidence = {};
        return;
    }
    evidence.isRaised = evidence.grossRun >= grossReportsToRaise || (lasting > limit && size > limit && goesOn) ||
                        (evidence.isRaised && std::max(lasting, size) > shareOfLimitToStayRaised * limit);
}

NeighbourCheck::Judgement NeighbourCheck::judge(Station& station, Comparison& levels, Comparison& changes,
                                                double weight)
{
    constexpr Test ofLevel{.dissent = 0.16,
                           .disagreementsAllowed = 1,
                           .ownChangesAllowed = 0.1,
                           .lookback = 24,
                           .leastLimit = 0.24,
                           .usualScoresAllowed = 2.55,
                           .limitsForGross = 5};
    constexpr Test ofChange{.dissent = 0.35,
                            .disagreementsAllowed = 1.3,
                            .ownChangesAllowed = 0.06,
                            .lookback = 8,
                            .leastLimit = 0.26,
                            .usualScoresAllowed = 3.5,
                            .limitsForGross = 4.5};
    // However steady a pair has been, it may change by this share of what stations so far apart differ by.
    constexpr double shareOfLevelAllowed = 0.35;
    constexpr double ageToJudgeChange = 12;
    constexpr double lastingScoreOfALeaver = 0.2;
    if (!levels.isEnough()) {
        return {};
    }
    if (m_levels.at(0) == 0 && !m_levels.isFlat()) {
        return {.finding = {}, .standsOut = levels.summarise(ofLevel.dissent).standsOut()};
    }
    levels.removeSlope();
    changes.removeSlope();
    // A small fleet knows less well what is usual.
    const double gross = grossDifference * (1 + 3 / static_cast<double>(m_reporting));
    const Comparison::Summary level = levels.summarise(ofLevel.dissent);
    // The cap is for a station whose first report was absurd.
    const double usualChange = std::min(station.usualChange, 20 * level.expected);
    const Outcome byLevel(level, gross * levelLeeway() * ofLevel.allowedFor(level, usualChange));
    weigh(ofLevel, byLevel, m_usualLevelScore, weight, station.level);
    if (station.age > ageToJudgeChange / 2) {
        followPercentile(m_usualLevelScore, std::abs(station.level.lasting));
    }

    const Comparison::Summary change = changes.isEnough() ? changes.summarise(ofChange.dissent) : Comparison::Summary();
    const Outcome byChange(change,
                           gross * (ofChange.allowedFor(change, usualChange) + shareOfLevelAllowed * level.expected));
    // A station that has come to agree with its neighbours has been mended.
    const bool counts = station.age >= ageToJudgeChange && std::abs(level.middle) > std::abs(change.middle) / 3;
    weigh(ofChange, counts ? byChange : Outcome(), m_usualChangeScore, weight, station.change);
    if (station.age > 1.5 * ageToJudgeChange && changes.isEnough()) {
        followPercentile(m_usualChangeScore, std::abs(station.change.lasting));
    }

    // Here the neighbours' disagreement is no excuse: after a leap, those that have reported since differ from the
    // rest.
    const Comparison::Summary& known = changes.isEnough() ? change : level;
    const bool isChangeShared = std::abs(known.middle + known.sinceThen) < 3 * gross * (known.expected + usualChange);
    const bool standsOut = level.standsOut() && std::abs(level.agreed) > level.expected;
    const bool isChange = !station.level.isRaised;
    return {.finding = {.flag = station.level.isRaised || station.change.isRaised ? Flag::Suspect : Flag::Pass,
                        .sharesLevel = std::abs(byLevel.scoreNow) < 1 && !standsOut && !station.level.isRaised,
                        .sharesChange = isChangeShared && !station.change.isRaised,
                        .isChange = isChange,
                        .amount = isChange ? change.middle : level.middle},
            .standsOut = standsOut,
            .isLeaving =
                counts && (std::abs(station.change.lasting) > lastingScoreOfALeaver || std::abs(byChange.score) > 1)};
}

} // namespace tidemark
