#pragma once

#include "engine/formats/format_detector.h"
#include "engine/formats/numbers/code_filter.h"
#include "engine/formats/wire/frame_reader.h"
#include "engine/formats/wire/topic_variable.h"

namespace tidemark {

class MixWatch;
struct PairFormat;
class SenderHeaders;

/// Reads datagrams and brokers' messages. Each is complete in itself and may be in any format, so one sender cannot
/// spoil another's data. Only a sender's CSV header and what is known of records' fields carry over to later messages.
class MessageReader {
public:
    MessageReader(const std::string& inputName, const ColumnChoice& choice, RowSink& sink);
    ~MessageReader();

    /// `sender` is any text that identifies the sender. A sender that has sent no header uses the latest header from
    /// its `host`, if the number of cells fits, because a shell sends each datagram from a new port.
    void read(std::string_view message, std::string_view sender, std::string_view host = {});

    /// Whether the last message began with a header, which now holds for its sender.
    bool hasTakenHeader() const { return m_hasTakenHeader; }
    /// For the next message. See TopicVariable.
    void setTopic(TopicParts topic) { m_topic.setTopic(topic); }

    /// The layout of the latest message that had one.
    const Layout& layout() const { return m_layout; }

private:
    void readJson(std::span<const LineSplitter::Line> lines, std::size_t first);
    /// Returns false if the lines may be a banner, or a row of the sender's table.
    bool readPairs(std::span<const LineSplitter::Line> lines, std::string_view sender, std::string_view host);
    void readPairLine(const PairFormat& format, std::string_view line, std::size_t number);
    void readRecord(std::unique_ptr<LineParser>& current, OpenParser* open, std::span<const std::string_view> head,
                    std::size_t number);
    void readTable(std::span<const LineSplitter::Line> lines, std::string_view sender, std::string_view host);
    LineParser& parserFor(std::string_view line, std::string_view sender, std::string_view host) const;
    /// Null if the lines have no header. Throws ColumnError.
    std::unique_ptr<LineParser> openTable(std::span<const LineSplitter::Line> lines);
    void describe(const Layout& layout);

    /// Frames pass through it only with --variables.
    CodeFilter m_codes;
    TopicVariable m_topic;
    /// With --variables it is the topic's, which comes first because codes are judged for each variable.
    RowSink& m_sink;
    FormatDetector m_detector;
    FrameReader m_frames;
    std::unique_ptr<LineParser> m_bare;
    std::unique_ptr<LineParser> m_json;
    std::unique_ptr<LineParser> m_protocol;
    std::unique_ptr<LineParser> m_labelled;
    /// The last lines of labels that were not read. They are data, and no banner, once a label comes again.
    std::vector<std::string> m_unsureLines;
    /// Those and the line that is being read. It is kept to reuse its memory.
    std::vector<std::string_view> m_head;
    std::shared_ptr<MixWatch> m_watch;
    std::unique_ptr<SenderHeaders> m_headers;
    /// Refuses the lines of a sender whose header has been forgotten, which would be misread without it.
    std::unique_ptr<LineParser> m_headerless;
    Layout m_layout;
    bool m_hasTakenHeader = false;
};

} // namespace tidemark
