#include "engine/analysis/forecast/stations/pooled_model.h"

namespace tidemark {
namespace {

// These count refits.
constexpr double longPastLookback = 600;
constexpr double recentLookback = 2;
constexpr double blendingLookback = 100;

constexpr double ridgeShare = 0.002;

} // namespace

/// A member's own samples are few, so a share of all the others steadies it.
PooledModel::Equations::Vector PooledModel::solve(const Equations& own, double shareOfAll) const
{
    Equations sum = own;
    sum.add(m_all, shareOfAll);
    return sum.solve({m_ridge, ridgeShare});
}

void PooledModel::prepare(Specialist& specialist, double shareOfAll) const
{
    if (!specialist.isSolved && specialist.samples && m_refits > 0) {
        specialist.coefficients = solve(*specialist.samples, shareOfAll);
        specialist.isSolved = true;
    }
}

void PooledModel::prepareFor(const StationFeatures& features)
{
    prepare(m_byPhase[features.phase], 0.02);
    prepare(m_byKind[features.kind], 0.025);
}

PooledModel::Prediction PooledModel::predict(const StationFeatures& features) const
{
    const auto by = [&features](const Equations::Vector& coefficients) {
        return static_cast<float>(Equations::predict(coefficients, features.inputs));
    };
    const auto bySpecialist = [&](const Specialist& one) { return by(one.isSolved ? one.coefficients : m_longPast); };
    const std::array ofMembers = {by(m_longPast), by(m_alone), by(m_lately), bySpecialist(m_byPhase[features.phase]),
                                  bySpecialist(m_byKind[features.kind])};
    return {ofMembers, static_cast<float>(NormalEquations<members>::predict(m_blend, ofMembers))};
}

void PooledModel::learn(const StationFeatures& features, const Prediction& made, double change, double weight)
{
    for (Specialist* const specialist :
         {&m_byPhase[features.phase % m_byPhase.size()], &m_byKind[features.kind % m_byKind.size()]}) {
        (specialist->samples ? *specialist->samples : specialist->samples.emplace())
            .add(features.inputs, change, weight);
    }
    m_recent.add(features.inputs, change, weight);
    m_blending.add(made.ofMembers, change, weight);
}

void PooledModel::refit()
{
    const auto fade = [](Specialist& specialist) {
        specialist.isSolved = false;
        if (specialist.samples) {
            specialist.samples->fade(1 - 1 / longPastLookback);
        }
    };
    m_all = {};
    for (const Specialist& specialist : m_byPhase) {
        if (specialist.samples) {
            m_all.add(*specialist.samples, 1);
        }
    }
    std::ranges::for_each(m_byPhase, fade);
    std::ranges::for_each(m_byKind, fade);

    // Stations share their weather, so the samples of one refit are worth less than their number.
    m_ridge = 2 + 0.1 * m_all.weight() / std::min(static_cast<double>(++m_refits), longPastLookback);
    m_longPast = m_all.solve({m_ridge, ridgeShare});
    m_alone = m_all.solve({m_ridge, ridgeShare}, inputsWithoutOthers);
    m_lately = solve(m_recent, 0.02);
    m_recent.fade(1 - 1 / recentLookback);
    m_blend = m_blending.solve({.weight = 10 + 0.005 * m_blending.weight(), .towards = 1.0 / members});
    m_blending.fade(1 - 1 / blendingLookback);
}

} // namespace tidemark
