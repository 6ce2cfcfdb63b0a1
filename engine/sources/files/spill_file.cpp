#include "engine/sources/files/spill_file.h"

#include "engine/core/input_error.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace tidemark {

std::string temporaryFolder()
{
    const char* const named = std::getenv("TMPDIR");
    return named != nullptr && *named != '\0' ? named : "/var/tmp";
}

namespace {

[[noreturn]] void failToSpill(int error, std::string_view otherAdvice = {})
{
    throw InputError(fmt::format("cannot keep its updates in {}: {}; name a folder with room in TMPDIR{}",
                                 temporaryFolder(), std::generic_category().message(error), otherAdvice));
}

/// `transfer` is pread or pwrite.
void transferAll(auto transfer, const Descriptor& file, auto bytes, std::uint64_t at)
{
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t moved = transfer(file.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(at + done));
        if (moved == 0 || (moved < 0 && errno != EINTR)) {
            failToSpill(errno);
        }
        done += std::max<ssize_t>(moved, 0);
    }
}

} // namespace

void SpillFile::create()
{
    std::string name = temporaryFolder() + "/tidemark-XXXXXX";
    int descriptor = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor >= 0) {
        unlink(name.c_str());
    } else {
        m_diskError = errno;
        descriptor = memfd_create("tidemark", MFD_CLOEXEC);
    }
    if (descriptor < 0) {
        failToSpill(m_diskError);
    }
    m_file = {descriptor, ""};
}

void SpillFile::append(std::span<const char> bytes)
{
    if (!m_file) {
        create();
    }
    if (m_diskError != 0 && m_size + bytes.size() > m_mostInMemory) {
        failToSpill(m_diskError, ", or raise --memory");
    }
    transferAll(pwrite, m_file, bytes, m_size);
    m_size += bytes.size();
}

void SpillFile::read(std::uint64_t at, std::span<char> bytes) const
{
    transferAll(pread, m_file, bytes, at);
}

} // namespace tidemark
