#pragma once

#include "update_stream.h"

namespace tidemark {

/// Plays streams together in time order. Equal times keep the order of the streams.
class Playback final : public Source {
public:
    Playback(std::string title, Streams streams) : m_title(std::move(title)), m_streams(std::move(streams)) {}

    bool isLive() const override { return false; }
    void run(SourceOutput& output) override;

private:
    SourceInfo openAll(InputLog& log);

    std::string m_title;
    Streams m_streams;
};

} // namespace tidemark
