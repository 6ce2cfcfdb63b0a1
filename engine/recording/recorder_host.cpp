#include "engine/recording/recorder_host.h"

#include <algorithm>
#include <utility>

namespace tidemark {

void RecorderHost::start(const std::string& path, bool replace, RecordingSettings settings, const Fleets& fleets,
                         double startSeconds, std::function<AnalysisState()> saveAnalysis)
{
    m_recorder = std::make_unique<Recorder>(path, replace, std::move(settings), fleets, startSeconds,
                                            std::move(saveAnalysis), m_clock);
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

void RecorderHost::setStore(std::unique_ptr<StoreRecorder> store)
{
    m_store = std::move(store);
    m_warmingUp = false;
}

void RecorderHost::forEachRecorder(const std::function<void(Recorder&)>& work) const
{
    for (Recorder* const recorder : recorders()) {
        if (recorder != nullptr) {
            work(*recorder);
        }
    }
}

void RecorderHost::applied(const AppliedBatch& applied)
{
    m_updatedSinceRestore = m_updatedSinceRestore || std::ranges::any_of(applied.steps, &Step::isUpdate);
    if (!m_warmingUp) {
        forEachRecorder([&applied](Recorder& recorder) { recorder.applied(applied); });
    }
}

bool RecorderHost::keyframeIsDue() const
{
    return std::ranges::any_of(recorders(), [](const Recorder* one) { return one != nullptr && one->keyframeIsDue(); });
}

bool RecorderHost::keyframeIsNear(std::uint64_t bytes) const
{
    return std::ranges::any_of(
        recorders(), [bytes](const Recorder* one) { return one != nullptr && bytes > one->bytesUntilKeyframe(); });
}

void RecorderHost::addKeyframeIfDue(const Fleets& fleets)
{
    forEachRecorder([&fleets](Recorder& recorder) {
        if (recorder.keyframeIsDue()) {
            recorder.addKeyframe(fleets);
        }
    });
}

void RecorderHost::restored(const Fleets& fleets)
{
    m_warmingUp = false;
    m_updatedSinceRestore = false;
    forEachRecorder([&fleets](Recorder& recorder) { recorder.restored(fleets); });
}

void RecorderHost::fleetRenumbered()
{
    forEachRecorder(&Recorder::fleetRenumbered);
}

void RecorderHost::alerted(const Alert& alert)
{
    forEachRecorder([&alert](Recorder& recorder) { recorder.alerted(alert); });
}

void RecorderHost::analysisStateChanged()
{
    if (!m_warmingUp) {
        forEachRecorder(&Recorder::analysisStateChanged);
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
    if (m_store) {
        m_store->sampled(sample);
    }
}

} // namespace tidemark
