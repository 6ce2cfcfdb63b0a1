#include "engine/sources/files/update_store.h"

#include "engine/core/input_error.h"

#include <fmt/format.h>
#include <hwy/contrib/sort/vqsort.h>

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

namespace tidemark {
namespace {

constexpr std::size_t blocksBeforeDisk = 8;
constexpr std::uint64_t topBit = std::uint64_t{1} << 63;

/// The default is not /tmp, which is often held in memory.
std::string temporaryFolder()
{
    const char* const named = std::getenv("TMPDIR");
    return named != nullptr && *named != '\0' ? named : "/var/tmp";
}

/// `transfer` is pread or pwrite.
void transferAll(auto transfer, const Descriptor& file, std::span<char> bytes, std::uint64_t at)
{
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t moved = transfer(file.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(at + done));
        if (moved == 0 || (moved < 0 && errno != EINTR)) {
            throw InputError(fmt::format("cannot keep its updates in {}: {}; name a folder with room in TMPDIR",
                                         temporaryFolder(), std::generic_category().message(errno)));
        }
        done += std::max<ssize_t>(moved, 0);
    }
}

} // namespace

void UpdateStore::add(Time time, StationId station, std::span<const float> readings,
                      std::span<const std::size_t> identities)
{
    m_ordered = m_ordered && time >= m_last;
    m_last = time;
    const Header header{time, station, static_cast<std::uint32_t>(readings.size()) & 0x3fff'ffffU,
                        static_cast<std::uint32_t>(std::min<std::size_t>(identities.size(), 2)) & 3U};
    const std::size_t bytes = header.bytes();
    if (m_blocks.empty() || m_blocks.back().size() + bytes > m_blockBytes) {
        startBlock(bytes);
    }
    Block& block = m_blocks.back();
    block.resize(block.size() + bytes);
    char* const at = &block[block.size() - bytes];
    std::memcpy(at, &header, sizeof header);
    std::copy_n(reinterpret_cast<const char*>(readings.data()), readings.size_bytes(), at + sizeof header);
    std::copy_n(reinterpret_cast<const char*>(identities.data()), identities.size_bytes(),
                at + sizeof header + readings.size_bytes());
    if ((m_size++ & (m_landmarkGap - 1)) == 0) {
        addLandmark(time);
    }
}

void UpdateStore::startBlock(std::size_t bytes)
{
    if (m_ordered && !m_noDisk && (m_file || m_blocks.size() >= blocksBeforeDisk)) {
        moveToDisk();
    }
    // There may be thousands of small inputs, so the first block starts small and grows.
    m_blocks.emplace_back().reserve(m_size == 0 ? bytes : std::max(bytes, m_blockBytes));
}

void UpdateStore::addLandmark(Time time)
{
    m_landmarks.push_back(time);
    if (m_landmarks.size() == UpdateStream::mostLandmarks) {
        for (std::size_t i = 0; 2 * i < m_landmarks.size(); ++i) {
            m_landmarks[i] = m_landmarks[2 * i];
        }
        m_landmarks.resize(m_landmarks.size() / 2);
        m_landmarkGap *= 2;
    }
}

void UpdateStore::moveToDisk()
{
    if (!m_file) {
        std::string name = temporaryFolder() + "/tidemark-XXXXXX";
        const int descriptor = mkostemp(name.data(), O_CLOEXEC);
        if (descriptor < 0) { // The blocks then stay in memory.
            m_noDisk = true;
            return;
        }
        unlink(name.c_str());
        m_file = {descriptor, ""};
    }
    for (Block& block : m_blocks) {
        transferAll(pwrite, m_file, block, m_starts.back());
        m_starts.push_back(m_starts.back() + block.size());
    }
    m_blocks.clear();
}

void UpdateStore::readFromDisk(std::size_t block, Block& into) const
{
    into.resize(m_starts[block + 1] - m_starts[block]);
    transferAll(pread, m_file, into, m_starts[block]);
}

void UpdateStore::moveToMemory()
{
    m_blocks.insert(m_blocks.begin(), m_starts.size() - 1, {});
    for (std::size_t block = 0; block + 1 < m_starts.size(); ++block) {
        readFromDisk(block, m_blocks[block]);
    }
    m_file = {};
}

UpdateStore::Header UpdateStore::headerAt(const Block& block, std::size_t byte)
{
    Header header;
    std::memcpy(&header, &block[byte], sizeof header);
    m_readings = &block[byte] + sizeof header;
    return header;
}

void UpdateStore::sort()
{
    m_keys.reserve(m_size);
    for (std::size_t block = 0; block < m_blocks.size(); ++block) {
        for (std::size_t byte = 0; byte < m_blocks[block].size();) {
            const Header header = headerAt(m_blocks[block], byte);
            m_keys.push_back(
                {block << 32 | byte, static_cast<std::uint64_t>(header.time.time_since_epoch().count()) ^ topBit});
            byte += header.bytes();
        }
    }
    hwy::Sorter()(reinterpret_cast<hwy::uint128_t*>(m_keys.data()), m_keys.size(), hwy::SortAscending());
    m_landmarks.resize(std::min<std::size_t>(m_size, UpdateStream::mostLandmarks));
    for (std::size_t i = 0; i < m_landmarks.size(); ++i) {
        const Key& key = m_keys[i * (m_size - 1) / (m_landmarks.size() - 1)];
        m_landmarks[i] = Time(Duration(static_cast<Duration::rep>(key.time ^ topBit)));
    }
}

void UpdateStore::finish()
{
    if (!m_ordered) {
        moveToMemory();
        sort();
    } else if (m_size > 0) {
        m_landmarks.push_back(m_last);
    }
    if (m_file) {
        moveToDisk();
    }
}

void UpdateStore::rewind()
{
    m_next = 0;
    m_block = 0;
    m_byte = 0;
}

std::optional<SourceStep> UpdateStore::next()
{
    if (m_next == m_size) {
        return std::nullopt;
    }
    if (!m_ordered) {
        constexpr std::size_t ahead = 16;
        const std::uint64_t later = m_keys[std::min(m_next + ahead, m_size - 1)].place;
        __builtin_prefetch(&m_blocks[later >> 32][later & UINT32_MAX]);
        m_block = m_keys[m_next].place >> 32;
        m_byte = m_keys[m_next].place & UINT32_MAX;
    }
    if (m_file && m_byte == 0) {
        readFromDisk(m_block, m_loaded);
    }
    const Block& block = m_file ? m_loaded : m_blocks[m_block];
    m_header = headerAt(block, m_byte);
    m_byte += m_header.bytes();
    if (m_byte == block.size()) {
        ++m_block;
        m_byte = 0;
    }
    ++m_next;
    return SourceStep{m_header.time, m_header.station, m_header.count};
}

void UpdateStore::read(std::span<float> readings) const
{
    std::copy_n(m_readings, readings.size_bytes(), reinterpret_cast<char*>(readings.data()));
}

std::span<const std::size_t> UpdateStore::identities()
{
    m_identities.resize(m_header.identities());
    std::copy_n(m_readings + m_header.count * sizeof(float), m_identities.size() * sizeof(std::size_t),
                reinterpret_cast<char*>(m_identities.data()));
    return m_identities;
}

} // namespace tidemark
