#include "engine/sources/files/update_store.h"

#include "engine/formats/name_check.h"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <cstring>

namespace tidemark {
namespace {

constexpr std::size_t largestPieceBytes = std::size_t{256} << 10;

/// Sorts as one 128-bit number.
struct alignas(16) SortKey {
    /// The update's order, and below that the byte that it starts at.
    std::uint64_t tie = 0;
    std::uint64_t time = 0;
};

std::uint64_t sortable(Time time)
{
    return static_cast<std::uint64_t>(time.time_since_epoch().count()) ^ (std::uint64_t{1} << 63);
}

} // namespace

void UpdateStore::add(Time time, StationId station, Readings readings, std::span<const std::size_t> identities,
                      std::string_view name, const std::optional<Location>& location, std::uint64_t order)
{
    constexpr std::uint32_t stationMask = (1U << 27) - 1;
    constexpr std::uint32_t countMask = (1U << 21) - 1;
    constexpr std::uint32_t labelMask = (1U << 11) - 1;
    static_assert(maxUpdateReadings <= countMask && 4 * maxNameBytes <= labelMask && sizeof(Header) == 16);
    const std::size_t labelBytes = (order > 0 ? sizeof order : 0) + (location ? sizeof(Location) : 0) + name.size();
    const Header header{time,
                        station & stationMask,
                        readings.isWide() ? 1U : 0U,
                        0,
                        0,
                        static_cast<std::uint32_t>(std::min<std::size_t>(identities.size(), 2)) & 3U,
                        static_cast<std::uint32_t>(readings.size()) & countMask,
                        static_cast<std::uint32_t>(labelBytes) & labelMask};
    const std::size_t bytes = sizeof header + labelBytes + readings.bytes().size() + identities.size_bytes();
    if (m_unsortedBytes + bytes > m_room.size()) {
        makeRoom(bytes);
    }
    if (m_bytesInOrder == m_unsortedBytes && (m_unsortedBytes == 0 || time > m_lastAdded.first ||
                                              (time == m_lastAdded.first && order >= m_lastAdded.second))) {
        m_bytesInOrder += bytes;
        countForLandmarks(time);
    }
    m_lastAdded = {time, order};
    ++m_size;
    char* at = &m_room[std::exchange(m_unsortedBytes, m_unsortedBytes + bytes)];
    std::memcpy(at, &header, sizeof header);
    if (labelBytes > 0) {
        addLabels(at, name, location, order);
    }
    at = std::ranges::copy(readings.bytes(), at + sizeof header + labelBytes).out;
    if (!identities.empty()) {
        std::memcpy(at, identities.data(), identities.size_bytes());
    }
}

/// Most updates have none of these.
[[gnu::noinline]] void UpdateStore::addLabels(char* update, std::string_view name,
                                              const std::optional<Location>& location, std::uint64_t order)
{
    Header header;
    std::memcpy(&header, update, sizeof header);
    if (order > 0) {
        header.hasOrder = 1;
        m_highestOrder = std::max(m_highestOrder, order);
        std::memcpy(update + sizeof header, &order, sizeof order);
    }
    if (location) {
        header.hasLocation = 1;
        std::memcpy(update + header.locationOffset(), &*location, sizeof(Location));
    }
    std::memcpy(update, &header, sizeof header);
    std::ranges::copy(name, update + header.nameOffset());
}

/// The room is lengthened a few pages at a time. It passes the size of a run only for an update that is larger.
[[gnu::noinline]] void UpdateStore::makeRoom(std::size_t bytes)
{
    constexpr std::size_t spareBytes = std::size_t{16} << 10;
    if (m_unsortedBytes > 0 && m_unsortedBytes + bytes > m_runBytes) {
        spill();
    }
    const std::size_t needed = m_unsortedBytes + bytes;
    m_room.resize(std::max(needed, std::min(needed + spareBytes, m_runBytes)));
}

UpdateStore::Header UpdateStore::unsortedAt(std::size_t byte) const
{
    Header header;
    std::memcpy(&header, &m_room[byte], sizeof header);
    return header;
}

UpdateStore::Place UpdateStore::placeOfUnsorted(std::size_t byte) const
{
    const Header header = unsortedAt(byte);
    Place place{header.time, 0};
    if (header.hasOrder == 1) {
        std::memcpy(&place.second, &m_room[byte + sizeof header], sizeof place.second);
    }
    return place;
}

/// Hands the unsorted updates to `write` in time order, and returns the places of the first and the last.
std::pair<UpdateStore::Place, UpdateStore::Place>
UpdateStore::sortUnsorted(const std::function<void(std::span<const char>)>& write)
{
    if (m_bytesInOrder == m_unsortedBytes) {
        write(std::span(m_room).first(m_unsortedBytes));
        return {placeOfUnsorted(0), m_lastAdded};
    }
    const auto byteBits = std::bit_width(m_runBytes);
    const auto byteOf = [byteBits](const SortKey& key) { return key.tie & ((std::uint64_t{1} << byteBits) - 1); };
    std::vector<SortKey> keys;
    for (std::size_t byte = 0; byte < m_unsortedBytes;) {
        const Header header = unsortedAt(byte);
        keys.push_back({placeOfUnsorted(byte).second << byteBits | byte, sortable(header.time)});
        byte += header.bytes();
    }
    hwy::Sorter()(reinterpret_cast<hwy::uint128_t*>(keys.data()), keys.size(), hwy::SortAscending());
    std::vector<char> piece;
    for (const SortKey& key : keys) {
        const Header header = unsortedAt(byteOf(key));
        if (byteOf(key) >= m_bytesInOrder) {
            countForLandmarks(header.time);
        }
        const char* const update = &m_room[byteOf(key)];
        piece.insert(piece.end(), update, update + header.bytes());
        if (piece.size() >= largestPieceBytes || &key == &keys.back()) {
            write(piece);
            piece.clear();
        }
    }
    return {placeOfUnsorted(byteOf(keys.front())), placeOfUnsorted(byteOf(keys.back()))};
}

void UpdateStore::spill()
{
    SpillFile& file = m_group->spill;
    const std::uint64_t begin = file.size();
    const auto [first, last] = sortUnsorted([&file](std::span<const char> bytes) { file.append(bytes); });
    if (m_runs.empty() || m_runs.back().end != begin || first < m_lastSpilled) {
        m_runs.push_back({begin});
        ++m_group->spilledRuns;
    }
    m_runs.back().end = file.size();
    m_lastSpilled = std::max(m_lastSpilled, last);
    m_span = {std::min(m_span.first, first.first), m_lastSpilled.first};
    m_room.clear();
    m_unsortedBytes = 0;
    m_bytesInOrder = 0;
}

inline void UpdateStore::countForLandmarks(Time time)
{
    if ((m_sorted++ & (m_landmarkGap - 1)) == 0) {
        addLandmark(time);
    }
}

[[gnu::noinline]] void UpdateStore::addLandmark(Time time)
{
    m_landmarks.push_back(time);
    if (m_landmarks.size() == m_group->mostLandmarks()) {
        for (std::size_t i = 0; 2 * i < m_landmarks.size(); ++i) {
            m_landmarks[i] = m_landmarks[2 * i];
        }
        m_landmarks.resize(m_landmarks.size() / 2);
        m_landmarkGap *= 2;
    }
}

void UpdateStore::finish()
{
    if (m_size == 0) {
        return;
    }
    if (m_runs.empty() && m_group->heldBytes + m_unsortedBytes <= m_runBytes) {
        m_group->heldBytes += m_unsortedBytes;
        std::vector<char>& whole = m_runs.emplace_back(Run{0, m_unsortedBytes}).buffer;
        whole.reserve(m_unsortedBytes);
        const auto [first, last] = sortUnsorted(
            [&whole](std::span<const char> bytes) { whole.insert(whole.end(), bytes.begin(), bytes.end()); });
        m_span = {first.first, last.first};
    } else {
        spill();
    }
    m_room = std::vector<char>();
    m_unsortedBytes = 0;
    std::ranges::sort(m_landmarks);
    m_landmarks.front() = m_span.first;
    m_landmarks.push_back(m_span.last);
}

/// Returns some bytes of the run's current update. The group's runs share a few megabytes of buffers.
inline const char* UpdateStore::buffered(Run& run, std::size_t offset, std::size_t bytes) const
{
    const std::uint64_t from = run.at + offset;
    if (!run.holds(from, bytes)) {
        refill(run, from, bytes);
    }
    return &run.buffer[from - run.bufferBegin];
}

[[gnu::noinline]] void UpdateStore::refill(Run& run, std::uint64_t from, std::size_t bytes) const
{
    const std::size_t share = std::min(m_runBytes / m_group->spilledRuns, largestPieceBytes);
    run.bufferBegin = from;
    run.buffer.resize(std::min<std::uint64_t>(std::max(share, bytes), run.end - from));
    m_group->spill.read(from, run.buffer);
}

inline UpdateStore::Header UpdateStore::headerOf(Run& run) const
{
    Header header;
    std::memcpy(&header, buffered(run, 0, sizeof header), sizeof header);
    return header;
}

inline UpdateStore::Place UpdateStore::placeOf(Run& run, const Header& header) const
{
    Place place{header.time, 0};
    if (header.hasOrder == 1) {
        std::memcpy(&place.second, buffered(run, sizeof header, sizeof place.second), sizeof place.second);
    }
    return place;
}

void UpdateStore::rewind()
{
    m_started = false;
    m_current.reset();
    m_turns = {};
}

std::optional<SourceStep> UpdateStore::next()
{
    std::optional<SourceStep> step; // It is filled in place, since copying a fresh struct stalls the processor.
    if (goOnInRun() || changeRun()) {
        step.emplace();
        step->time = step->position = m_header.time;
        step->station = m_header.station;
        step->count = m_header.count;
        step->width = m_header.width();
        if (m_header.hasLocation == 1) {
            step->location = location();
        }
    }
    return step;
}

/// Goes to the current run's next update. Returns whether that is the earliest of all.
inline bool UpdateStore::goOnInRun()
{
    if (!m_current) {
        return false;
    }
    Run& run = m_runs[*m_current];
    run.at += m_header.bytes();
    if (run.at == run.end) {
        return false;
    }
    m_header = headerOf(run);
    return m_turns.empty() || Turn(placeOf(run, m_header), *m_current) < m_turns.top();
}

/// Goes to the run with the earliest update. Returns false if none has any left.
[[gnu::noinline]] bool UpdateStore::changeRun()
{
    if (!std::exchange(m_started, true)) {
        for (std::size_t index = 0; index < m_runs.size(); ++index) {
            m_runs[index].at = m_runs[index].begin;
            m_turns.emplace(placeOf(m_runs[index], headerOf(m_runs[index])), index);
        }
    }
    if (m_current && m_runs[*m_current].at < m_runs[*m_current].end) {
        m_turns.emplace(placeOf(m_runs[*m_current], m_header), *m_current);
    }
    if (m_turns.empty()) {
        m_current.reset();
        return false;
    }
    m_current = m_turns.top().second;
    m_turns.pop();
    m_header = headerOf(m_runs[*m_current]);
    return true;
}

/// Copies a part of the current update. What the buffer lacks does not pass through it, since an update may be large.
void UpdateStore::copyOut(std::size_t offset, std::span<char> bytes) const
{
    const Run& run = m_runs[*m_current];
    if (const std::uint64_t from = run.at + offset; run.holds(from, bytes.size())) {
        std::copy_n(run.buffer.data() + (from - run.bufferBegin), bytes.size(), bytes.data());
    } else {
        m_group->spill.read(from, bytes);
    }
}

[[gnu::noinline]] Location UpdateStore::location()
{
    Location location;
    std::memcpy(&location, buffered(m_runs[*m_current], m_header.locationOffset(), sizeof location), sizeof location);
    return location;
}

std::string_view UpdateStore::name()
{
    const std::size_t bytes = m_header.labelBytes == 0 ? 0 : m_header.readingsOffset() - m_header.nameOffset();
    return bytes == 0 ? std::string_view()
                      : std::string_view(buffered(m_runs[*m_current], m_header.nameOffset(), bytes), bytes);
}

void UpdateStore::read(ReadingRoom room) const
{
    copyOut(m_header.readingsOffset(), room.bytes());
}

std::span<const std::size_t> UpdateStore::identities()
{
    m_identities.resize(m_header.identities());
    copyOut(m_header.identitiesOffset(),
            {reinterpret_cast<char*>(m_identities.data()), m_identities.size() * sizeof(std::size_t)});
    return m_identities;
}

} // namespace tidemark
