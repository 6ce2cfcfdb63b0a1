#pragma once

#include "engine/net/descriptor.h"
#include "engine/sources/update_stream.h"

namespace tidemark {

/// Takes updates in any order, and gives them back by time; equal times keep their order.
///
/// An update takes 16 bytes, plus 4 for each reading. While updates come in time order, all but a few megabytes go to
/// an unnamed temporary file. Otherwise they are held in memory, and sorting takes 16 more bytes for each update. Its
/// functions throw InputError if the temporary file fails.
class UpdateStore {
public:
    static constexpr std::size_t usualBlockBytes = std::size_t{1} << 20;

    explicit UpdateStore(std::size_t blockBytes = usualBlockBytes) : m_blockBytes(blockBytes) {}

    /// There may be no identity, one, or one for each reading. Each takes 8 bytes.
    void add(Time time, StationId station, std::span<const float> readings,
             std::span<const std::size_t> identities = {});
    /// Must be called after the last add(), and before the updates are read.
    void finish();

    std::uint64_t size() const { return m_size; }
    bool isOnDisk() const { return static_cast<bool>(m_file); }
    /// These work as the functions of the same names in UpdateStream.
    std::vector<Time> landmarks() const { return m_landmarks; }
    void rewind();
    std::optional<SourceStep> next();
    void read(std::span<float> readings) const;
    std::span<const std::size_t> identities();

private:
    struct Header {
        Time time;
        StationId station = 0;
        std::uint32_t count : 30 = 0;
        /// The number of identities: 0, 1, or 2 for as many as there are readings.
        std::uint32_t identified : 2 = 0;

        std::size_t identities() const { return identified == 2 ? std::size_t{count} : std::size_t{identified}; }
        std::size_t bytes() const
        {
            return sizeof(Header) + count * sizeof(float) + identities() * sizeof(std::size_t);
        }
    };
    /// Sorts as one 128-bit number.
    struct alignas(16) Key {
        /// The block in the upper half, and the byte in the lower.
        std::uint64_t place = 0;
        std::uint64_t time = 0;
    };
    /// Whole updates: each a header, its readings and their identities.
    using Block = std::vector<char>;

    void startBlock(std::size_t bytes);
    void addLandmark(Time time);
    void moveToDisk();
    void moveToMemory();
    void readFromDisk(std::size_t block, Block& into) const;
    void sort();
    Header headerAt(const Block& block, std::size_t byte);

    std::size_t m_blockBytes;
    std::uint64_t m_size = 0;
    bool m_ordered = true;
    Time m_last = Time::min();
    /// The blocks in memory, which come after the blocks in the file.
    std::vector<Block> m_blocks;
    std::vector<Key> m_keys;
    /// The times of updates that are m_landmarkGap apart.
    std::vector<Time> m_landmarks;
    std::uint64_t m_landmarkGap = 1;

    Descriptor m_file;
    bool m_noDisk = false;
    /// Where each of the file's blocks starts, and where the last one ends.
    std::vector<std::uint64_t> m_starts = {0};
    Block m_loaded;

    std::uint64_t m_next = 0;
    /// Where the next update is, if the updates came in order.
    std::size_t m_block = 0;
    std::size_t m_byte = 0;
    const char* m_readings = nullptr;
    Header m_header;
    std::vector<std::size_t> m_identities;
};

} // namespace tidemark
