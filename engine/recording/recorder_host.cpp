#include "engine/recording/recorder_host.h"

#include <algorithm>
#include <utility>

namespace tidemark {

void RecorderHost::start(const std::string& path, bool replace, RecordingSettings settings, const Fleet& fleet,
                         double startSeconds, std::function<AnalysisState()> saveAnalysis)
{
    m_recorder.emplace(path, replace, std::move(settings), fleet, startSeconds, std::move(saveAnalysis), m_clock);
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

void RecorderHost::endWarmUp(const Fleet& fleet)
{
    if (m_warmingUp) {
        restored(fleet);
    }
}

void RecorderHost::applied(const AppliedBatch& applied)
{
    m_updatedSinceRestore = m_updatedSinceRestore || std::ranges::any_of(applied.steps, &Step::isUpdate);
    if (m_recorder && !m_warmingUp) {
        m_recorder->applied(applied);
    }
}

void RecorderHost::addKeyframeIfDue(const Fleet& fleet)
{
    if (keyframeIsDue()) {
        m_recorder->addKeyframe(fleet);
    }
}

void RecorderHost::restored(const Fleet& fleet)
{
    m_warmingUp = false;
    m_updatedSinceRestore = false;
    if (m_recorder) {
        m_recorder->restored(fleet);
    }
}

void RecorderHost::renumbered(const Fleet& fleet)
{
    if (m_recorder) {
        m_recorder->renumbered(fleet);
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
