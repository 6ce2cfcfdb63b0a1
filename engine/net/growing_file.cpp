#include "engine/net/growing_file.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

namespace tidemark {
namespace {

constexpr std::size_t keptHeadBytes = 16 << 10;
constexpr std::size_t keptTailBytes = 1024;

bool hasBytesAt(int file, off_t offset, std::string_view bytes)
{
    std::string now(bytes.size(), '\0');
    return pread(file, now.data(), now.size(), offset) == std::ssize(now) && now == bytes;
}

std::uint32_t checksumWith(std::uint32_t before, std::string_view bytes)
{
    return static_cast<std::uint32_t>(crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

auto writeTimeOf(const struct stat& file)
{
    return std::pair(file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

} // namespace

std::optional<std::string_view> GrowingFile::readMore(std::span<char> buffer)
{
    std::string_view bytes = readSome(m_file.get(), buffer).value_or("");
    const struct stat now = status();
    if (isRewritten(now, !bytes.empty())) { // Checked after the read, which may have been of the new contents already.
        return std::nullopt;
    }
    if (!bytes.empty() || m_atEnd) {
        m_seen = now;
    }
    m_atEnd = bytes.empty();
    if (m_atEnd) {
        return bytes;
    }
    m_size += std::ssize(bytes);
    m_checksum = checksumWith(m_checksum, bytes);
    m_head += bytes.substr(0, keptHeadBytes - m_head.size());
    m_tail += bytes.substr(bytes.size() - std::min(bytes.size(), keptTailBytes));
    m_tail.erase(0, m_tail.size() - std::min(m_tail.size(), keptTailBytes));
    if (m_afterCut) { // A writer without O_APPEND continues at its old offset, after a hole of zeros.
        bytes.remove_prefix(std::min(bytes.find_first_not_of('\0'), bytes.size()));
        m_afterCut = bytes.empty();
    }
    return bytes;
}

/// The size alone would not reveal a file that has been emptied and has grown again since the last check. All of it is
/// compared only if it has changed without growing, which a log does not do.
bool GrowingFile::isRewritten(const struct stat& now, bool hasGrown) const
{
    const bool written = writeTimeOf(now) != writeTimeOf(m_seen);
    return !hasBytesAt(m_file.get(), m_size - std::ssize(m_tail), m_tail) ||
           ((written || hasGrown) && !hasBytesAt(m_file.get(), 0, m_head)) ||
           (written && m_atEnd && now.st_size == m_size && !beginsWith(m_size, m_checksum));
}

bool GrowingFile::beginsWith(off_t size, std::uint32_t checksum) const
{
    std::string bytes(std::size_t{64} << 10, '\0');
    std::uint32_t found = 0;
    for (off_t at = 0; at < size;) {
        const ssize_t read = pread(m_file.get(), bytes.data(), std::min<off_t>(std::ssize(bytes), size - at), at);
        if (read <= 0) {
            return false;
        }
        found = checksumWith(found, std::string_view(bytes).substr(0, read));
        at += read;
    }
    return found == checksum;
}

Descriptor GrowingFile::openCopy(const std::filesystem::path& path) const
{
    if (m_size == 0) {
        return {};
    }
    std::error_code failure;
    for (std::filesystem::directory_iterator each(path.has_parent_path() ? path.parent_path() : ".", failure), end;
         !failure && each != end; each.increment(failure)) {
        struct stat other{};
        if (!each->path().filename().string().starts_with(path.filename().string()) ||
            stat(each->path().c_str(), &other) != 0 || !S_ISREG(other.st_mode) || isFile(other) ||
            other.st_size < m_seen.st_size || writeTimeOf(other) < writeTimeOf(m_seen)) {
            continue;
        }
        if (const int number = open(each->path().c_str(), O_RDONLY | O_CLOEXEC); number >= 0) {
            Descriptor copy(number, "");
            if (hasBytesAt(number, 0, m_head) && hasBytesAt(number, m_size - std::ssize(m_tail), m_tail) &&
                lseek(number, m_size, SEEK_SET) == m_size) {
                return copy;
            }
        }
    }
    return {};
}

void GrowingFile::startOver()
{
    lseek(m_file.get(), 0, SEEK_SET);
    *this = GrowingFile(std::move(m_file));
    m_afterCut = true;
}

bool GrowingFile::isFile(const struct stat& other) const
{
    const struct stat mine = status();
    return mine.st_ino == other.st_ino && mine.st_dev == other.st_dev;
}

struct stat GrowingFile::status() const
{
    struct stat mine{};
    fstat(m_file.get(), &mine);
    return mine;
}

} // namespace tidemark
