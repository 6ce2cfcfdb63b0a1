#include "engine/formats/wire/frames_or_text.h"

#include "engine/core/input_error.h"
#include "engine/formats/signatures.h"
#include "engine/formats/text/live_text_reader.h"
#include "engine/formats/text/text_reader.h"
#include "engine/formats/whole_input.h"
#include "engine/formats/wire/frame.h"

#include <utility>

namespace tidemark {

FramesOrText::FramesOrText(const std::string& inputName, const ColumnChoice& choice, Medium medium, RowSink& sink)
    : m_frames(inputName, sink, choice, medium), m_isFile(medium == Medium::File), m_startsAtStart(isWholeInput(medium))
{
    if (m_isFile) {
        m_text = std::make_unique<TextReader>(inputName, choice, sink);
    } else {
        m_text = std::make_unique<LiveTextReader>(inputName, choice, medium, sink);
    }
}

void FramesOrText::feed(std::string_view bytes)
{
    if (!m_inFrames) {
        const std::size_t earlier = m_undecided.size();
        const std::string joined = earlier > 0 ? std::exchange(m_undecided, {}).append(bytes) : std::string();
        const std::string_view all = earlier > 0 ? joined : bytes;
        // A file holds frames only if it starts with one. A stream may switch to frames at any point.
        const bool mayChange = !m_isFile || (!m_anyText && frameStart.starts_with(all.substr(0, frameStart.size())));
        const std::size_t start = mayChange ? all.find(frameStart) : std::string_view::npos;
        const std::size_t text = std::min(start, all.size() - (mayChange ? partialFrameStart(all) : 0));
        feedText(all.substr(0, text));
        if (start == std::string_view::npos) {
            m_undecided = all.substr(text);
            return;
        }
        if (std::exchange(m_anyText, false)) {
            m_text->finish();
        }
        m_inFrames = true;
        m_frames.feed(all.substr(start, earlier - std::min(start, earlier)));
        bytes.remove_prefix(start - std::min(start, earlier));
    }
    m_frames.feed(bytes);
}

void FramesOrText::feedText(std::string_view bytes)
{
    if (!bytes.empty()) {
        checkSignature(bytes);
        m_anyText = true;
        m_text->feed(bytes);
    }
}

void FramesOrText::checkSignature(std::string_view bytes)
{
    if (m_startsAtStart && m_start.size() < ByteSource::startBytes) {
        m_start += bytes.substr(0, ByteSource::startBytes - m_start.size());
        if (const NamedFormat* const named = binaryFormatNamedBy(m_start)) {
            throw NotData(named->refusal());
        }
    }
}

void FramesOrText::finish()
{
    if (m_inFrames) {
        m_frames.finish();
        m_inFrames = m_isFile;
    } else {
        feedText(std::exchange(m_undecided, {}));
        m_anyText = false;
        m_text->finish();
    }
}

void FramesOrText::spoil(std::string_view cause)
{
    if (m_inFrames) {
        m_frames.spoil(cause);
    } else {
        m_undecided.clear();
        m_anyText = true;
        liveText().spoil(cause);
    }
}

void FramesOrText::breakOff()
{
    liveText().distrustEnd();
    finish();
}

LiveTextReader& FramesOrText::liveText()
{
    return dynamic_cast<LiveTextReader&>(*m_text);
}

} // namespace tidemark
