#pragma once

#include "engine/formats/wire/frame_reader.h"

#include <memory>

namespace tidemark {

class LiveTextReader;

/// Reads text up to the first start mark of a binary frame, and frames from there on.
class FramesOrText final : public RowReader {
public:
    /// The medium must not be Medium::Messages.
    FramesOrText(const std::string& inputName, const ColumnChoice& choice, Medium medium, RowSink& sink);

    void feed(std::string_view bytes) override;
    void finish() override;
    void stop() override { m_text->stop(); }
    /// Bytes are lost or damaged at this point, so the line or frame that is under way is a bad row. Not for a file.
    void spoil(std::string_view cause);
    /// Like finish(), for a stream that has broken: a last line without its ending is a bad row. Not for a file.
    void breakOff();

    const Layout* layout() const override { return current().layout(); }
    std::size_t linesRead() const override { return current().linesRead(); }
    std::size_t heldBytes() const override { return current().heldBytes(); }
    /// Nothing while it reads text. See FrameReader::unfinished().
    std::optional<std::string_view> unfinishedFrame() const
    {
        return m_inFrames ? std::optional(m_frames.unfinished()) : std::nullopt;
    }

private:
    const RowReader& current() const { return m_inFrames ? static_cast<const RowReader&>(m_frames) : *m_text; }
    LiveTextReader& liveText();
    void feedText(std::string_view bytes);
    /// Throws NotData if a file or a pipe starts as a binary format does.
    void checkSignature(std::string_view bytes);

    std::unique_ptr<RowReader> m_text;
    FrameReader m_frames;
    bool m_isFile;
    /// A link may be joined anywhere.
    bool m_startsAtStart;
    std::string m_start;
    bool m_inFrames = false;
    bool m_anyText = false;
    /// The last bytes fed, held back because they may be the beginning of a start mark.
    std::string m_undecided;
};

} // namespace tidemark
