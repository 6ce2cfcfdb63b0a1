#pragma once

#include "engine/sources/files/file_group.h"

#include <queue>

namespace tidemark {

/// Takes updates in any order, and gives them back by time; equal times keep their order, or take
/// the one that they are given.
///
/// Updates are sorted a few megabytes at a time. Each such run goes to the group's spill file, and the runs are merged
/// as they are read, so memory does not grow with the input. A small input stays in memory while the group has room.
/// An update takes 16 bytes, plus 4 or 8 for each reading. Its functions throw InputError if the spill file fails.
class UpdateStore {
public:
    static constexpr std::size_t usualRunBytes = std::size_t{8} << 20;

    explicit UpdateStore(FileGroup& group, std::size_t runBytes = usualRunBytes) : m_group(&group), m_runBytes(runBytes)
    {
    }

    /// There may be no identity, one, or one for each reading. `name` is for a station that has no number. Of updates
    /// at one time, those of a lower `order` come first. An identity, a location and an order above 0 each take 8
    /// bytes.
    void add(Time time, StationId station, Readings readings, std::span<const std::size_t> identities = {},
             std::string_view name = {}, const std::optional<Location>& location = std::nullopt,
             std::uint64_t order = 0);
    /// Must be called after the last add(), and before the updates are read.
    void finish();

    std::uint64_t size() const { return m_size; }
    std::uint64_t highestOrder() const { return m_highestOrder; }
    /// The name that was added with the update that next() returned last.
    std::string_view name();
    /// These work as the functions of the same names in UpdateStream.
    std::vector<Time> landmarks() const { return m_landmarks; }
    void rewind();
    std::optional<SourceStep> next();
    void read(ReadingRoom room) const;
    std::span<const std::size_t> identities();

private:
    /// An update is stored as this header, its order, its location, its name, its readings and their identities.
    struct Header {
        Time time;
        StationId station : 27 = 0;
        std::uint32_t isWide : 1 = 0;
        std::uint32_t hasOrder : 1 = 0;
        std::uint32_t hasLocation : 1 = 0;
        /// The number of identities: 0, 1, or 2 for as many as there are readings.
        std::uint32_t identified : 2 = 0;
        std::uint32_t count : 21 = 0;
        /// Those of the order, the location and the name.
        std::uint32_t labelBytes : 11 = 0;

        Width width() const { return isWide == 1 ? Width::Wide : Width::Narrow; }
        std::size_t identities() const { return identified == 2 ? std::size_t{count} : std::size_t{identified}; }
        std::size_t locationOffset() const { return sizeof(Header) + hasOrder * sizeof(std::uint64_t); }
        std::size_t nameOffset() const { return locationOffset() + hasLocation * sizeof(Location); }
        std::size_t readingsOffset() const { return sizeof(Header) + labelBytes; }
        std::size_t identitiesOffset() const { return readingsOffset() + count * bytesPerReading(width()); }
        std::size_t bytes() const { return identitiesOffset() + identities() * sizeof(std::size_t); }
    };
    /// Updates in time order. Its positions are those in the spill file, unless `buffer` holds the whole run.
    struct Run {
        std::uint64_t begin = 0;
        std::uint64_t end = 0;
        /// The update that is being read.
        std::uint64_t at = 0;
        std::uint64_t bufferBegin = 0;
        std::vector<char> buffer = {};

        bool holds(std::uint64_t from, std::size_t bytes) const
        {
            return from >= bufferBegin && from + bytes <= bufferBegin + buffer.size();
        }
    };
    /// An update's time and order.
    using Place = std::pair<Time, std::uint64_t>;
    /// The place of a run's next update, and the run's index.
    using Turn = std::pair<Place, std::size_t>;

    void addLabels(char* update, std::string_view name, const std::optional<Location>& location, std::uint64_t order);
    Location location();
    void makeRoom(std::size_t bytes);
    Header unsortedAt(std::size_t byte) const;
    Place placeOfUnsorted(std::size_t byte) const;
    std::pair<Place, Place> sortUnsorted(const std::function<void(std::span<const char>)>& write);
    void spill();
    void countForLandmarks(Time time);
    void addLandmark(Time time);
    bool goOnInRun();
    bool changeRun();
    void refill(Run& run, std::uint64_t from, std::size_t bytes) const;
    const char* buffered(Run& run, std::size_t offset, std::size_t bytes) const;
    Header headerOf(Run& run) const;
    Place placeOf(Run& run, const Header& header) const;
    void copyOut(std::size_t offset, std::span<char> bytes) const;

    FileGroup* m_group;
    std::size_t m_runBytes;
    std::uint64_t m_size = 0;
    /// It starts with the updates that are in no run yet.
    std::vector<char> m_room;
    std::size_t m_unsortedBytes = 0;
    /// How far those came in time order. Updates up to there have been counted for the landmarks.
    std::size_t m_bytesInOrder = 0;
    Place m_lastAdded = {Time::min(), 0};
    /// The last place in any run.
    Place m_lastSpilled = {Time::min(), 0};
    std::uint64_t m_highestOrder = 0;
    std::vector<Run> m_runs;
    TimeSpan m_span = {Time::max(), Time::min()};

    /// The times of updates that are m_landmarkGap apart in the runs.
    std::vector<Time> m_landmarks;
    std::uint64_t m_landmarkGap = 1;
    std::uint64_t m_sorted = 0;

    /// The run of the update that next() returned last, and the other runs that have updates left.
    std::optional<std::size_t> m_current;
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> m_turns;
    bool m_started = false;
    Header m_header;
    std::vector<std::size_t> m_identities;
};

} // namespace tidemark
