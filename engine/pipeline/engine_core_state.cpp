// The functions of EngineCore that save, restore and replace its state.

#include "engine/pipeline/engine_core.h"

namespace tidemark {

std::vector<std::string> EngineCore::stateKeys() const
{
    std::vector<std::string> keys = m_analysis.stateKeys(m_settings.expiry);
    if (std::string key = predictorKey(); !key.empty()) {
        keys.push_back(std::move(key));
    }
    return keys;
}

AnalysisState EngineCore::saveAnalysis() const
{
    AnalysisState saved = m_analysis.save(m_fleet, m_settings.expiry);
    if (const std::optional<PredictorState> predictor = m_index.predictor().save(m_fleet)) {
        addPredictorState(*predictor, predictorKey(), saved);
    }
    return saved;
}

FleetState EngineCore::saveState()
{
    FleetState state = m_fleet.save();
    state.analysis = saveAnalysis();
    return state;
}

void EngineCore::forgetStationsOf(SourceId source)
{
    FleetState kept = m_fleet.saveWithout(source);
    if (kept.stations.size() < m_fleet.known() && !failed()) {
        restoreState(std::move(kept));
    }
}

void EngineCore::restoreState(FleetState state)
{
    const std::optional<PredictorState> predictor =
        findPredictorState(state.analysis, predictorKey(), m_index.predictor().stateBytes());
    if (predictor && !predictor->fleet.fits(state.stations.size())) {
        throw std::invalid_argument("the predictor's saved state is that of other stations");
    }
    if (!m_output.recording().warmingUp()) {
        m_output.announce(m_analysis.flush(false));
    }
    replaceFleet(std::move(state), predictor);
}

/// Without a state, the predictor starts over. Its shape of the fleet must fit.
void EngineCore::replaceFleet(FleetState state, const std::optional<PredictorState>& predictor)
{
    const AnalysisState analysis = std::move(state.analysis);
    Fleet fleet(std::move(state), predictor ? predictor->fleet : FleetShape());
    m_output.history().replaceFleet(m_fleet, fleet, m_index.load(fleet));
    if (predictor) {
        m_index.restorePredictor(*predictor);
    }
    m_analysis.startOver(m_fleet, fleet);
    m_fleet = std::move(fleet);
    m_analysis.restore(analysis, m_fleet, m_settings.expiry);
    m_intake.fleetReplaced();
    m_output.restored(m_fleet);
}

/// A keyframe numbers its stations without gaps and may fit a narrower index, so the predictor's state can need a
/// fleet of another shape.
void EngineCore::processRecordedState(SourceRunner& source, const AnalysisState& recorded)
{
    m_analysis.noteRecordedKeys(recorded.keys);
    std::optional<PredictorState> predictor;
    try {
        m_analysis.restore(recorded, m_fleet, m_settings.expiry);
        predictor = findPredictorState(recorded, predictorKey(), m_index.predictor().stateBytes());
    } catch (const std::runtime_error& error) {
        source.note(error.what());
    }
    if (predictor && predictor->fleet == m_fleet.shape()) {
        m_index.restorePredictor(*predictor);
    } else if (predictor && predictor->fleet.fits(m_fleet.known())) {
        replaceFleet(saveState(), predictor);
        return;
    } else if (predictor) {
        source.note("the predictor does not take up its recorded state, which is that of other stations");
    }
    m_output.recording().analysisStateChanged();
}

} // namespace tidemark
