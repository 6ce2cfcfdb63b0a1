#pragma once

#include "engine/formats/row_reader.h"

namespace tidemark {

struct FrameHeader;

/// Reads binary frames. A frame that lies whole within one feed is passed on where it lies. After damage it looks for
/// the next start mark, and all that it passes over is one bad row. It holds no more than has arrived of one frame.
class FrameReader final : public RowReader {
public:
    /// `inputName` is the station of frames that name none.
    FrameReader(std::string inputName, RowSink& sink);

    void feed(std::string_view bytes) override;
    /// Another stream may follow.
    void finish() override;

    const Layout* layout() const override { return &m_layout; }
    std::size_t linesRead() const override { return m_number; }
    std::size_t heldBytes() const override { return m_held.capacity() + m_aligned.capacity() * sizeof(float); }

private:
    /// Returns what is left: the start of a frame that needs m_needed bytes in all.
    std::string_view readWhole(std::string_view bytes, bool inCallersBytes);
    void readHeld();
    void deliver(const FrameHeader& header, std::string_view frame, bool inCallersBytes);
    void refuse(std::string_view cause);

    std::string m_inputName;
    RowSink& m_sink;
    Layout m_layout;
    std::string m_held;
    /// So many of the held bytes are done with.
    std::size_t m_heldDone = 0;
    std::size_t m_needed = 0;
    std::vector<float> m_aligned;
    /// Whether the bytes at hand belong to something that has been refused already.
    bool m_searching = false;
    std::size_t m_number = 0;
};

} // namespace tidemark
