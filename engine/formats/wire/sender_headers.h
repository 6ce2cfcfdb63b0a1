#pragma once

#include "engine/formats/text/line_parser.h"

#include <QCache>
#include <QSet>

namespace tidemark {

/// The parser for each sender's CSV header. When they take too much memory, the one that is longest unused goes.
class SenderHeaders {
public:
    void keep(std::string_view sender, const std::shared_ptr<LineParser>& parser);
    /// Null if the sender has sent no header, or it has been forgotten.
    LineParser* find(std::string_view sender) const;
    bool hasSentOne(std::string_view sender) const;

private:
    static constexpr qsizetype mostBytes = qsizetype{64} << 20;

    /// The keys are hashes, since a Kafka key may be of any length.
    QCache<std::size_t, std::shared_ptr<LineParser>> m_parsers{mostBytes};
    QSet<std::size_t> m_senders;
};

} // namespace tidemark
