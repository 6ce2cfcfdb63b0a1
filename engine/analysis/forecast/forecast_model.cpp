#include "engine/analysis/forecast/forecast_model.h"

#include "engine/analysis/running_mean.h"

#include <cmath>
#include <numeric>

namespace tidemark {
namespace {

using enum Feature;

constexpr std::array recentCourse = {Over1, Over2, Over3, Over6, Over12, FromDayMean, FromLongMean, One};
constexpr std::array usualDay = {Over1, Over3, UsualChange, FromUsualForTheHour, FromLongMean};
constexpr std::array smoothDay = {Over1, FromDayMean, DailySine, DailyCosine, HalfDailySine, HalfDailyCosine};
constexpr std::array weekly = {Over1, UsualChange, LastWeek, OverAWeek};
constexpr std::array wide = {Over1,       Over3,        Over6,     Yesterday,   OverADay,      FromDayMean,
                             UsualChange, FromLongMean, DailySine, DailyCosine, HalfDailySine, HalfDailyCosine};
constexpr std::array<std::span<const Feature>, ForecastModel::regressions> inputsOf = {recentCourse, usualDay,
                                                                                       smoothDay, weekly, wide};

constexpr double scaleLookback = 24;
constexpr double memberErrorLookback = 100;
/// A member's weight falls with this power of its error.
constexpr double sharpness = 10;

using Inputs = std::array<double, RidgeRegression::mostInputs>;

std::span<const double> pick(std::size_t regression, const Features& features, Inputs& buffer)
{
    std::ranges::transform(inputsOf[regression], buffer.begin(), [&](Feature feature) { return features[feature]; });
    return std::span(buffer).first(inputsOf[regression].size());
}

} // namespace

ForecastModel::Prediction ForecastModel::predict(const Features& features) const
{
    Prediction prediction;
    Inputs buffer = {};
    for (std::size_t i = 0; i < regressions; ++i) {
        prediction.ofMembers[i] = m_regressions[i].predict(pick(i, features, buffer));
    }
    prediction.ofMembers.back() = features[ToLastWeek];
    prediction.blend = std::inner_product(m_weights.begin(), m_weights.end(), prediction.ofMembers.begin(), 0.0);
    prediction.change = m_trust.share() * prediction.blend;
    return prediction;
}

void ForecastModel::learn(const Features& features, const Prediction& made, double change)
{
    Inputs buffer = {};
    for (std::size_t i = 0; i < regressions; ++i) {
        const auto inUnit = std::ranges::count_if(inputsOf[i], [](Feature feature) { return feature < DailySine; });
        m_regressions[i].learn(pick(i, features, buffer), static_cast<std::size_t>(inUnit), change);
    }
    double meanError = 0;
    for (const double predicted : made.ofMembers) {
        meanError += std::abs(change - predicted) / members;
    }
    updateMean(m_scale, (std::abs(change) + meanError) / 2, weightOf(++m_samples, scaleLookback));
    if (m_scale > 0) {
        weigh(made, change);
    }
}

void ForecastModel::weigh(const Prediction& made, double change)
{
    constexpr double tiny = 1e-12;
    for (std::size_t i = 0; i < members; ++i) {
        updateMean(m_errors[i], std::abs(change - made.ofMembers[i]) / m_scale + tiny,
                   weightOf(m_samples, memberErrorLookback));
    }
    const double least = std::ranges::min(m_errors);
    std::ranges::transform(m_errors, m_weights.begin(),
                           [least](double error) { return std::pow(least / error, sharpness); });
    const double total = std::accumulate(m_weights.begin(), m_weights.end(), 0.0);
    for (double& weight : m_weights) {
        weight /= total;
    }

    m_trust.learn((std::abs(change) - std::abs(change - made.blend)) / m_scale, m_samples);
}

} // namespace tidemark
