#pragma once

#include "engine/formats/row_reader.h"
#include "engine/formats/wire/frame_variables.h"

namespace tidemark {

/// Reads binary frames. A frame that lies whole within one feed is passed on without a copy. After damage, the bytes up
/// to the next start mark count as one bad row. The reader holds at most the part of one frame that has arrived.
class FrameReader final : public RowReader {
public:
    /// `inputName` is the station of frames that name none.
    FrameReader(std::string inputName, RowSink& sink, const ColumnChoice& choice = {}, Medium medium = Medium::Link);

    void feed(std::string_view bytes) override;
    /// Another stream may follow.
    void finish() override;
    /// Bytes are lost or damaged at this point. Counts the frame that is under way as a bad row.
    void spoil(std::string_view cause);

    const Layout* layout() const override { return &m_variables.layout(); }
    std::size_t linesRead() const override { return m_number; }
    std::size_t heldBytes() const override { return m_held.capacity() + m_copy.heldBytes(); }
    /// The start of a frame that has not been fed whole.
    std::string_view unfinished() const { return std::string_view(m_held).substr(m_heldDone); }

private:
    /// Reads the complete frames, and returns the rest: the start of a frame that needs m_needed bytes in all.
    std::string_view readWhole(std::string_view bytes, bool inCallersBytes);
    void readHeld();
    void deliver(const FrameShape& shape, std::string_view frame, bool inCallersBytes);
    void refuse(std::string_view cause);

    std::string m_inputName;
    RowSink& m_sink;
    FrameVariables m_variables;
    /// It is kept, since clearing a new one takes as long as reading a short frame.
    Row m_row{.station = {}, .time = std::nullopt, .readings = {}, .raw = true};
    std::string m_held;
    /// The number of bytes at the start of m_held that have been read.
    std::size_t m_heldDone = 0;
    std::size_t m_needed = 0;
    /// For readings that are not aligned, or are wider than they need be.
    ReadingBuffer m_copy;
    /// Whether the reader is looking for a start mark after damage that it has already reported.
    bool m_searching = false;
    std::size_t m_number = 0;
};

} // namespace tidemark
