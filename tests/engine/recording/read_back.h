#pragma once

#include "engine/sources/playback/recording_stream.h"

#include <optional>
#include <string>
#include <vector>

namespace tidemark::test {

/// Reads a recording's steps without an engine, and keeps what the stream reports.
class ReadBack final : public SourceLog {
public:
    struct Named {
        SourceStep step;
        /// Empty if the step names no station.
        std::string station;
        std::vector<float> readings;
    };

    /// Throws InputError.
    explicit ReadBack(const std::string& path) : stream(createRecordingStream(path, {})) { info = stream->open(*this); }

    std::optional<Named> next() const
    {
        const std::optional<SourceStep> step = stream->next();
        if (!step) {
            return std::nullopt;
        }
        Named named{*step, namesAStation(step->kind) ? stream->stationName(step->station) : "",
                    std::vector<float>(step->count)};
        stream->read(named.readings);
        return named;
    }

    void report(const SourceEvent& event) override
    {
        if (const auto* const note = std::get_if<SourceNote>(&event)) {
            messages += std::string(note->message) + '\n';
        } else if (const auto* const row = std::get_if<SkippedRow>(&event)) {
            messages += std::string(row->message) + '\n';
        } else if (const auto* const updates = std::get_if<LostUpdates>(&event)) {
            lost += updates->count;
        }
    }

    bool stopping() const override { return false; }

    std::string messages;
    std::uint64_t lost = 0;
    SourceInfo info;
    std::unique_ptr<UpdateStream> stream;
};

} // namespace tidemark::test
