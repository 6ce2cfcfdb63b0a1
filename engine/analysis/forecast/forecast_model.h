#pragma once

#include "engine/analysis/forecast/ridge_regression.h"
#include "engine/analysis/forecast/series_features.h"
#include "engine/analysis/forecast/trust.h"

namespace tidemark {

/// Predicts the change over the horizon. Several small regressions are blended by their recent errors, and the blend
/// is used only as far as it has beaten "no change" by more than chance would.
class ForecastModel {
public:
    static constexpr std::size_t regressions = 5;
    /// The last member of the blend is no regression: it predicts the value of a week before.
    static constexpr std::size_t members = regressions + 1;

    struct Prediction {
        std::array<double, members> ofMembers = {};
        double blend = 0;
        double change = 0;

        template <typename Archive>
        void serialize(Archive& archive)
        {
            archive(ofMembers, blend, change);
        }
    };

    /// The prediction is linear in the features.
    Prediction predict(const Features& features) const;
    /// `made` is the prediction that was made from these features, and `change` is what happened.
    void learn(const Features& features, const Prediction& made, double change);

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_regressions, m_samples, m_scale, m_errors, m_weights, m_trust);
    }

private:
    void weigh(const Prediction& made, double change);

    std::array<RidgeRegression, regressions> m_regressions;
    std::uint64_t m_samples = 0;
    /// Errors are divided by this, so that one stormy day does not decide the weights for weeks.
    double m_scale = 0;
    std::array<double, members> m_errors = {};
    std::array<double, members> m_weights = {};
    Trust m_trust;
};

} // namespace tidemark
