#include "engine/analysis/predictor/predictor_watcher.h"

#include "engine/analysis/predictor/predictor_compiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

namespace tidemark {

std::string readPredictor(const std::string& path, DecodeText decode)
{
    constexpr std::uintmax_t largest = 1 << 20;
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error || size > largest) {
        throw PredictorError(
            fmt::format("{}: {}", path, error ? error.message() : "a predictor may be at most 1 MiB long"));
    }
    std::string text(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text))) {
        throw PredictorError(path + ": it cannot be read");
    }
    std::string source = decode(text);
    if (source.find('\0') != std::string::npos) {
        throw PredictorError(path + ": it is not text");
    }
    return source;
}

PredictorWatcher::PredictorWatcher(std::string path, DecodeText decode, std::optional<std::string> known,
                                   int architecture)
    : m_path(std::move(path)), m_decode(decode), m_architecture(architecture),
      m_thread([this, known = std::move(known)](const std::stop_token& stop) { watch(stop, known); })
{
}

// The file is read, not subscribed to: editors save by renaming, and network folders send no events.
void PredictorWatcher::watch(const std::stop_token& stop, std::optional<std::string> known)
{
    std::optional<std::string> before = known;
    for (std::unique_lock lock(m_mutex);
         !m_never.wait_for(lock, stop, std::chrono::milliseconds(150), [&stop] { return stop.stop_requested(); });) {
        lock.unlock();
        std::optional<std::string> text;
        Version version;
        try {
            text = readPredictor(m_path, m_decode);
        } catch (const PredictorError& error) {
            version.error = error.what();
        }
        // What is the same twice in a row is no longer being written.
        const bool changed = std::exchange(before, text) == text && std::exchange(known, text) != text;
        try {
            version.code = changed && text ? compilePredictor(m_path, *text, m_architecture) : "";
        } catch (const std::exception& error) {
            version.error = error.what();
        }
        lock.lock();
        if (changed) {
            m_latest = std::move(version);
        }
    }
}

std::optional<PredictorWatcher::Version> PredictorWatcher::take()
{
    const std::scoped_lock lock(m_mutex);
    return std::exchange(m_latest, std::nullopt);
}

} // namespace tidemark
