#pragma once

#include "update_stream.h"
#include "waiting.h"

#include <cstdio>
#include <deque>

namespace tidemark {

/// Takes updates in any order, and gives them back by time; equal times keep their order.
///
/// While they come in order, all but a few megabytes go to a temporary file that has no name. Otherwise they are held
/// in memory, at 4 bytes a reading and 24 an update, and sorted in place.
class UpdateStore {
public:
    static constexpr std::size_t usualMemoryBytes = std::size_t{8} << 20;

    /// `memoryBytes` is what updates in order may take.
    explicit UpdateStore(std::size_t memoryBytes = usualMemoryBytes) : m_memoryBytes(memoryBytes) {}

    /// These throw InputError if the temporary file fails.
    void add(Time time, StationId station, std::span<const float> readings);
    /// Ends the adding. If it is stopped, the store is left empty.
    void finish(const Stop& stop);

    std::uint64_t size() const { return m_size; }
    bool isOnDisk() const { return m_file != nullptr; }
    /// As UpdateStream's.
    std::vector<Time> landmarks() const;
    void rewind();
    std::optional<SourceStep> next();
    void read(std::span<float> readings);

private:
    struct Header {
        Time time;
        StationId station = 0;
        std::uint32_t count = 0;
    };
    struct Held {
        Header header;
        /// Of its readings. It rises with every update, so it also tells the order they came in.
        std::uint64_t offset = 0;
    };

    void hold(const Header& header, std::span<const float> readings);
    void write(const Header& header, std::span<const float> readings);
    void readBytes(std::span<std::byte> bytes);
    void moveToDisk();
    void moveToMemory();

    std::size_t m_memoryBytes;
    std::uint64_t m_size = 0;
    bool m_ordered = true;
    Time m_last = Time::min();
    std::uint64_t m_next = 0;

    /// Deques, because they grow without ever holding two copies.
    std::deque<Held> m_held;
    std::deque<float> m_readings;

    std::vector<char> m_buffer;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> m_file{nullptr, std::fclose};
    std::uint64_t m_written = 0;
    /// Of the update that next() has returned.
    std::size_t m_unread = 0;
    /// The time of every so manyth update in the file.
    std::vector<Time> m_landmarks;
    std::uint64_t m_landmarkGap = 1;
};

} // namespace tidemark
