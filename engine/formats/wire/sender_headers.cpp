#include "engine/formats/wire/sender_headers.h"

#include "engine/core/batch.h"

#include <algorithm>

namespace tidemark {
namespace {

std::size_t keyOfSender(std::string_view sender)
{
    return std::hash<std::string_view>()(sender);
}

/// An estimate: a parser keeps a few copies of each column's name, and a cell for each.
qsizetype memoryOf(const LineParser& parser)
{
    qsizetype bytes = 4096;
    for (const std::string& column : parser.layout().columns) {
        bytes += 128 + 4 * std::ssize(column);
    }
    return bytes;
}

} // namespace

void SenderHeaders::keep(std::string_view sender, const std::shared_ptr<LineParser>& parser)
{
    // The cache refuses what costs more than all of it, and one huge header must not push out all others.
    m_parsers.insert(keyOfSender(sender), new std::shared_ptr(parser), std::min(memoryOf(*parser), mostBytes / 4));
    if (m_senders.size() < qsizetype{maxStations}) {
        m_senders.insert(keyOfSender(sender));
    }
}

LineParser* SenderHeaders::find(std::string_view sender) const
{
    const std::shared_ptr<LineParser>* const parser = m_senders.empty() ? nullptr : m_parsers[keyOfSender(sender)];
    return parser != nullptr ? parser->get() : nullptr;
}

bool SenderHeaders::hasSentOne(std::string_view sender) const
{
    return !m_senders.empty() && m_senders.contains(keyOfSender(sender));
}

} // namespace tidemark
