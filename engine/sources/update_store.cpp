#include "update_store.h"

#include "input_error.h"
#include "link_error.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <unistd.h>

#include <utility>

namespace tidemark {
namespace {

/// /tmp is often memory itself.
std::string temporaryFolder()
{
    const char* const named = std::getenv("TMPDIR");
    return named != nullptr && *named != '\0' ? named : "/var/tmp";
}

[[noreturn]] void failTemporaryFile()
{
    throw InputError(fmt::format("cannot keep its updates in {}: {}; name a folder with room in TMPDIR",
                                 temporaryFolder(), std::generic_category().message(errno)));
}

} // namespace

void UpdateStore::add(Time time, StationId station, std::span<const float> readings)
{
    m_ordered = m_ordered && time >= m_last;
    m_last = time;
    if (m_file && !m_ordered) {
        moveToMemory();
    }
    const Header header{time, station, static_cast<std::uint32_t>(readings.size())};
    if (m_file) {
        write(header, readings);
    } else {
        hold(header, readings);
    }
    ++m_size;
    if (m_ordered && m_held.size() * sizeof(Held) + m_readings.size() * sizeof(float) > m_memoryBytes) {
        moveToDisk();
    }
}

void UpdateStore::hold(const Header& header, std::span<const float> readings)
{
    m_held.push_back({header, m_readings.size()});
    if (readings.size() > 1) {
        m_readings.insert(m_readings.end(), readings.begin(), readings.end());
    } else {
        m_readings.push_back(readings.empty() ? 0 : readings.front());
    }
}

void UpdateStore::write(const Header& header, std::span<const float> readings)
{
    if (fwrite_unlocked(&header, sizeof header, 1, m_file.get()) != 1 ||
        (!readings.empty() && fwrite_unlocked(readings.data(), readings.size_bytes(), 1, m_file.get()) != 1)) {
        failTemporaryFile();
    }
    if ((m_written++ & (m_landmarkGap - 1)) != 0) {
        return;
    }
    m_landmarks.push_back(header.time);
    if (m_landmarks.size() == UpdateStream::mostLandmarks) {
        for (std::size_t i = 0; 2 * i < m_landmarks.size(); ++i) {
            m_landmarks[i] = m_landmarks[2 * i];
        }
        m_landmarks.resize(m_landmarks.size() / 2);
        m_landmarkGap *= 2;
    }
}

void UpdateStore::readBytes(std::span<std::byte> bytes)
{
    if (!bytes.empty() && fread_unlocked(bytes.data(), bytes.size(), 1, m_file.get()) != 1) {
        failTemporaryFile();
    }
}

void UpdateStore::moveToDisk()
{
    std::string name = temporaryFolder() + "/tidemark-XXXXXX";
    const int descriptor = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor < 0) { // Memory still serves.
        m_memoryBytes = SIZE_MAX;
        return;
    }
    unlink(name.c_str());
    m_file.reset(fdopen(descriptor, "w+"));
    m_buffer.resize(std::size_t{256} << 10);
    if (!m_file || std::setvbuf(m_file.get(), m_buffer.data(), _IOFBF, m_buffer.size()) != 0) {
        failTemporaryFile();
    }
    std::vector<float> readings;
    for (const Held& held : m_held) {
        const auto first = m_readings.begin() + static_cast<std::ptrdiff_t>(held.offset);
        readings.assign(first, first + held.header.count);
        write(held.header, readings);
    }
    m_held = {};
    m_readings = {};
}

void UpdateStore::moveToMemory()
{
    rewind();
    std::vector<float> readings;
    while (const std::optional<SourceStep> step = next()) {
        readings.resize(step->count);
        read(readings);
        hold({step->time, step->station, step->count}, readings);
    }
    m_file.reset();
}

void UpdateStore::finish(const Stop& stop)
{
    std::uint32_t comparisons = 0;
    const auto earlier = [&](const Held& a, const Held& b) {
        if (++comparisons % (1U << 20) == 0) {
            throwIfStopped(stop);
        }
        return std::pair(a.header.time, a.offset) < std::pair(b.header.time, b.offset);
    };
    try {
        if (!m_ordered) {
            std::ranges::sort(m_held, earlier);
        }
    } catch (const Stopped&) {
        m_held = {};
        m_size = 0;
    }
    rewind();
}

std::vector<Time> UpdateStore::landmarks() const
{
    if (m_file) {
        std::vector<Time> times = m_landmarks;
        times.push_back(m_last);
        return times;
    }
    std::vector<Time> times(std::min(m_held.size(), UpdateStream::mostLandmarks));
    for (std::size_t i = 0; i < times.size(); ++i) {
        times[i] = m_held[i * (m_held.size() - 1) / std::max<std::size_t>(times.size() - 1, 1)].header.time;
    }
    return times;
}

void UpdateStore::rewind()
{
    m_next = 0;
    m_unread = 0;
    if (m_file && std::fseek(m_file.get(), 0, SEEK_SET) != 0) {
        failTemporaryFile();
    }
}

std::optional<SourceStep> UpdateStore::next()
{
    if (m_next == m_size) {
        return std::nullopt;
    }
    Header header;
    if (m_file) {
        // Seeking would ask the system each time.
        for (std::array<float, 256> unwanted; m_unread > 0;) {
            read(std::span(unwanted).first(std::min(m_unread, unwanted.size())));
        }
        readBytes(std::as_writable_bytes(std::span(&header, 1)));
        m_unread = header.count;
    } else {
        header = m_held[m_next].header;
    }
    ++m_next;
    return SourceStep{header.time, header.station, header.count};
}

void UpdateStore::read(std::span<float> readings)
{
    if (m_file) {
        readBytes(std::as_writable_bytes(readings));
        m_unread -= readings.size();
    } else {
        std::copy_n(m_readings.begin() + static_cast<std::ptrdiff_t>(m_held[m_next - 1].offset), readings.size(),
                    readings.begin());
    }
}

} // namespace tidemark
