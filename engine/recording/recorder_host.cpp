#include "engine/recording/recorder_host.h"

#include <algorithm>
#include <utility>

namespace tidemark {

void RecorderHost::start(const std::string& path, bool replace, RecordingSettings settings, const Fleets& fleets,
                         double startSeconds, std::function<AnalysisState()> saveAnalysis)
{
    m_recorder.emplace(path, replace, std::move(settings), fleets, startSeconds, std::move(saveAnalysis), m_clock);
}

void RecorderHost::stop()
{
    if (m_recorder) {
        m_recorder->close();
        m_lastStatus = m_recorder->status();
        m_recorder.reset();
    }
}

std::optional<RecordingStatus> RecorderHost::status() const
{
    return m_recorder ? m_recorder->status() : m_lastStatus;
}

RecordingSettings RecorderHost::settings() const
{
    return m_recorder ? m_recorder->settings() : RecordingSettings();
}

void RecorderHost::endWarmUp(const Fleets& fleets)
{
    if (m_warmingUp) {
        restored(fleets);
    }
}

void RecorderHost::applied(const AppliedBatch& applied)
{
    m_updatedSinceRestore = m_updatedSinceRestore || std::ranges::any_of(applied.steps, &Step::isUpdate);
    if (m_recorder && !m_warmingUp) {
        m_recorder->applied(applied);
    }
}

void RecorderHost::addKeyframeIfDue(const Fleets& fleets)
{
    if (keyframeIsDue()) {
        m_recorder->addKeyframe(fleets);
    }
}

void RecorderHost::restored(const Fleets& fleets)
{
    m_warmingUp = false;
    m_updatedSinceRestore = false;
    if (m_recorder) {
        m_recorder->restored(fleets);
    }
}

void RecorderHost::fleetRenumbered()
{
    if (m_recorder) {
        m_recorder->fleetRenumbered();
    }
}

void RecorderHost::alerted(const Alert& alert)
{
    if (m_recorder) {
        m_recorder->alerted(alert);
    }
}

void RecorderHost::analysisStateChanged()
{
    if (m_recorder && !m_warmingUp) {
        m_recorder->analysisStateChanged();
    }
}

void RecorderHost::setSettings(const RecordingSettings& settings)
{
    if (m_recorder) {
        m_recorder->setSettings(settings);
    }
}

void RecorderHost::sampled(const TimingSample& sample)
{
    if (m_recorder) {
        m_recorder->sampled(sample);
    }
}

} // namespace tidemark
