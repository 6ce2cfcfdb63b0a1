#pragma once

#include "engine/analysis/forecast/stations/normal_equations.h"
#include "engine/analysis/forecast/stations/station_features.h"
#include "engine/analysis/optional_box.h"

namespace tidemark {

/// Predicts a station's change over a horizon, from what all stations have shown.
///
/// Its members are ridge regressions on the same inputs: over the long past, the same without the other stations, over
/// the last few cells, for the part of the day, and for the kind of station. A sixth regression blends them.
class PooledModel {
public:
    static constexpr std::size_t members = 5;

    struct Prediction {
        std::array<float, members> ofMembers = {};
        float blend = 0;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(ofMembers, blend);
        }
    };

    /// Solves the members that these features need, if that has not been done since the last refit.
    void prepareFor(const StationFeatures& features);
    Prediction predict(const StationFeatures& features) const;
    void learn(const StationFeatures& features, const Prediction& made, double change, double weight);
    /// Takes in what has been learnt since the last call, and lets the older past fade.
    void refit();

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_refits, m_ridge, m_all, m_recent, m_byPhase, m_byKind, m_longPast, m_alone, m_lately, m_blending,
                m_blend);
    }

private:
    using Equations = NormalEquations<inputCount>;

    /// A member for some of the samples. It takes no room until it has had one.
    struct Specialist {
        OptionalBox<Equations> samples;
        Equations::Vector coefficients = {};
        bool isSolved = false;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(samples, coefficients, isSolved);
        }
    };

    Equations::Vector solve(const Equations& own, double shareOfAll) const;
    void prepare(Specialist& specialist, double shareOfAll) const;

    std::uint64_t m_refits = 0;
    double m_ridge = 1;
    /// The sum of m_byPhase at the last refit.
    Equations m_all;
    Equations m_recent;
    std::array<Specialist, StationFeatures::phases> m_byPhase;
    std::array<Specialist, StationFeatures::kinds> m_byKind;
    Equations::Vector m_longPast = {};
    Equations::Vector m_alone = {};
    Equations::Vector m_lately = {};
    NormalEquations<members> m_blending;
    std::array<float, members> m_blend = {};
};

} // namespace tidemark
