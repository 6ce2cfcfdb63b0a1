#include "engine/sources/live/brokers/kafka_places.h"

#include <utility>

namespace tidemark {
namespace {

std::string_view firstLineOf(std::string_view text)
{
    return text.substr(0, text.find_first_of("\r\n"));
}

} // namespace

KafkaPlaces::KafkaPlaces(const std::string& url, LiveOutput& output, RowGatherer& rows, MessageReader& reader)
    : m_input(laneInputOf(url)), m_output(output), m_rows(rows), m_reader(reader)
{
    const Resumption* const resumption = output.resumption();
    if (resumption == nullptr) {
        return;
    }
    for (const auto& [lane, bookmark] : resumption->bookmarks) {
        if (lane.input == m_input) {
            m_bookmarks[static_cast<int>(lane.part)] = {bookmark.place, bookmark.detail};
            m_applied[static_cast<int>(lane.part)] = bookmark.updates;
        }
    }
    const RowGatherer::Ignoring ignoring(rows);
    for (const auto& [name, header] : resumption->preambles) {
        if (name.first == m_input) {
            rows.begin({output.title(), name.second}, 0);
            reader.read(header, name.second);
            m_headerLines[name.second] = firstLineOf(header);
        }
    }
}

void KafkaPlaces::begin(const KafkaMessage& message, const std::map<int, KafkaBookmark>& after)
{
    if (m_output.resumption() == nullptr) {
        return;
    }
    const auto applied = m_applied.extract(message.partition);
    const bool isResumed = applied && m_bookmarks[message.partition].next == message.offset;
    m_place = {laneOf(message.partition),
               {message.offset, after.at(message.partition).backlogEnd},
               isResumed ? applied.mapped() : 0};
    m_rows.readFrom(&m_place);
}

void KafkaPlaces::end(const KafkaMessage& message)
{
    if (m_output.resumption() == nullptr || !message.payload || !m_reader.hasTakenHeader()) {
        return;
    }
    // A sender may put its header before every row, and the rows do not matter here. Keys may come and go.
    constexpr std::size_t mostBytesKept = 1024;
    constexpr std::size_t mostKeys = 10'000;
    const std::string_view text = *message.payload;
    if (m_headerLines.size() >= mostKeys && !m_headerLines.contains(message.key)) {
        if (!std::exchange(m_hasToldOfKeys, true)) {
            m_output.note("the store keeps the headers of 10,000 keys; others must send theirs again after a restart");
        }
    } else if (std::string& line = m_headerLines[std::string(message.key)]; line != firstLineOf(text)) {
        line = firstLineOf(text);
        m_output.keepPreamble(m_input, std::string(message.key), text.substr(0, text.find('\n', mostBytesKept)));
    }
}

void KafkaPlaces::endFetch(const std::map<int, KafkaBookmark>& after)
{
    m_rows.readFrom(nullptr);
    for (const auto& [partition, bookmark] : after) {
        if (const auto [known, isNew] = m_bookmarks.try_emplace(partition, bookmark);
            isNew || known->second != bookmark) {
            known->second = bookmark;
            m_applied.erase(partition);
            m_rows.mark(laneOf(partition), Bookmark{bookmark.next, bookmark.backlogEnd});
        }
    }
}

std::vector<Mark> KafkaPlaces::startOver()
{
    std::vector<Mark> marks;
    for (const auto& [partition, bookmark] : std::exchange(m_bookmarks, {})) {
        marks.push_back({1, laneOf(partition), std::nullopt});
    }
    m_applied.clear();
    return marks;
}

} // namespace tidemark
