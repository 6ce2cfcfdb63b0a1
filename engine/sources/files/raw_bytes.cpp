#include "engine/sources/files/raw_bytes.h"

#include "engine/core/input_error.h"
#include "engine/net/link_error.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace tidemark {

RawBytes::RawBytes(const std::string& path)
{
    try {
        m_file = {path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC),
                  "cannot open it"};
    } catch (const LinkError& error) {
        throw InputError(error.what());
    }
    if (struct stat status{};
        fstat(m_file.get(), &status) == 0 && (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode))) {
        m_size = std::max<off_t>(lseek(m_file.get(), 0, SEEK_END), 0);
    }
}

const SoundFile::Description& RawBytes::decodeSound()
{
    m_sound = std::make_unique<SoundFile>(m_file.get(), m_size.value_or(0));
    return m_sound->description();
}

std::size_t RawBytes::read(std::uint64_t at, std::span<char> bytes, const StopCheck& stop)
{
    if (m_sound) {
        return m_sound->read(at, bytes);
    }
    if (!m_size) {
        for (std::vector<char> unwanted; m_position < at;) {
            unwanted.resize(std::min<std::uint64_t>(at - m_position, 1 << 16));
            if (readSequentially(unwanted, stop) < unwanted.size()) {
                return 0;
            }
        }
        return readSequentially(bytes, stop);
    }
    std::size_t done = 0;
    for (auto next = std::ranges::upper_bound(m_gaps, at, {}, &Gap::at);; ++next) {
        const std::size_t left = bytes.size() - done;
        const std::size_t wanted = next == m_gaps.end() ? left : std::min<std::uint64_t>(left, next->at - at - done);
        const std::size_t got = readAt(at + done + std::prev(next)->leftOut, bytes.subspan(done, wanted));
        done += got;
        if (got < wanted || done == bytes.size()) {
            return done;
        }
    }
}

void RawBytes::leaveOut(std::uint64_t at, std::uint64_t count)
{
    m_gaps.push_back({at, m_gaps.back().leftOut + count});
    m_size = m_size.value_or(count) - count;
}

std::size_t RawBytes::readAt(std::uint64_t at, std::span<char> bytes)
{
    std::size_t done = 0;
    for (ssize_t got = 1; got != 0 && done < bytes.size(); done += std::max<ssize_t>(got, 0)) {
        got = pread(m_file.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(at + done));
        if (got < 0 && errno != EINTR) {
            throw InputError(std::generic_category().message(errno));
        }
    }
    return done;
}

std::size_t RawBytes::readSequentially(std::span<char> bytes, const StopCheck& stop)
{
    std::size_t done = 0;
    try {
        while (done < bytes.size() && !stop()) {
            const auto got = waitToRead(m_file.get(), pollInterval) ? readSome(m_file.get(), bytes.subspan(done)) : "";
            if (!got) {
                break;
            }
            done += got->size();
        }
    } catch (const LinkError& error) {
        throw InputError(error.what());
    }
    m_position += done;
    return done;
}

} // namespace tidemark
