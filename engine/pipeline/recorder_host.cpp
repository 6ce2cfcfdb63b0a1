#include "recorder_host.h"

#include <fmt/format.h>

#include <utility>

namespace tidemark {

void RecorderHost::start(const std::string& path, bool replace, RecordingSettings settings, const Fleet& fleet,
                         double startSeconds, std::function<Memory()> memory)
{
    settings.started = std::chrono::system_clock::now();
    m_recorder.emplace(path, replace, std::move(settings), fleet, startSeconds, std::move(memory));
}

void RecorderHost::stop()
{
    if (m_recorder) {
        m_recorder->close();
        m_last = m_recorder->status();
        m_recorder.reset();
    }
}

std::optional<RecordingStatus> RecorderHost::status() const
{
    return m_recorder ? m_recorder->status() : m_last;
}

RecordingSettings RecorderHost::settings() const
{
    return m_recorder ? m_recorder->settings() : RecordingSettings();
}

void RecorderHost::endRecalling(const Fleet& fleet)
{
    if (m_recalling) {
        restored(fleet);
    }
}

void RecorderHost::applied(const AppliedBatch& applied)
{
    if (m_recorder && !m_recalling) {
        m_recorder->applied(applied);
    }
}

void RecorderHost::restored(const Fleet& fleet)
{
    m_recalling = false;
    if (m_recorder) {
        m_recorder->restored(fleet);
    }
}

void RecorderHost::alerted(const Alert& alert)
{
    if (m_recorder) {
        m_recorder->alerted(alert);
    }
}

void RecorderHost::memoryChanged()
{
    if (m_recorder && !m_recalling) {
        m_recorder->memoryChanged();
    }
}

void RecorderHost::sampled(const RecordingSettings& settings, const TimingSample& sample)
{
    if (m_recorder) {
        m_recorder->setSettings(settings);
        m_recorder->sampled(sample);
    }
}

void describeSources(RecordingSettings& settings, std::span<const SourceStatus> sources,
                     std::optional<std::size_t> batchLimit)
{
    std::vector<std::string> titles;
    for (const SourceStatus& source : sources) {
        const std::optional<double> speed = source.spec.speed;
        titles.push_back(titleOf(source.spec) + (speed ? " at speed " + formatSpeed(*speed) : ""));
        if (const Layout& layout = source.info.layout; !layout.values.empty()) {
            settings.valueName = fmt::format("{}", fmt::join(layout.values, ", "));
            settings.unit = layout.unit;
        }
    }
    if (!titles.empty()) {
        settings.workload = fmt::format("{}", fmt::join(titles, ", ")) +
                            (batchLimit ? fmt::format(", batches of at most {}", *batchLimit) : "");
    }
}

} // namespace tidemark
