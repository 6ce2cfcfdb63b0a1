#pragma once

#include "engine/net/descriptor.h"

#include <sys/stat.h>

#include <filesystem>

namespace tidemark {

/// One file that is being written to.
class GrowingFile {
public:
    explicit GrowingFile(Descriptor file) : m_file(std::move(file)) {}

    /// Returns the new bytes, which may be none, or nullopt if the file has been cut or rewritten. Throws LinkError.
    std::optional<std::string_view> readMore(std::span<char> buffer);
    /// Whether the last read found nothing.
    bool atEnd() const { return m_atEnd; }

    /// After a cut: opens the copy that was made beside `path` before it, at the first byte that has not been read.
    Descriptor openCopy(const std::filesystem::path& path) const;
    /// After a cut: how many bytes the file was known to have beyond those that have been read.
    off_t unreadBytes() const { return m_seen.st_size - m_size; }
    void startOver();

    /// How many bytes have been read, and their checksum.
    off_t size() const { return m_size; }
    std::uint32_t checksum() const { return m_checksum; }
    /// Whether the file's first `size` bytes have this checksum.
    bool beginsWith(off_t size, std::uint32_t checksum) const;
    /// For a file that may have been cut while its writer went on at its old offset.
    void skipLeadingZeros() { m_afterCut = true; }

    /// The start and the end of what has been read.
    const std::string& head() const { return m_head; }
    const std::string& tail() const { return m_tail; }

    bool isEmpty() const { return status().st_size == 0; }
    bool isDeleted() const { return status().st_nlink == 0; }
    bool isFile(const struct stat& other) const;
    struct stat status() const;

private:
    bool isRewritten(const struct stat& now, bool hasGrown) const;

    Descriptor m_file;
    off_t m_size = 0;
    std::string m_head;
    std::string m_tail;
    std::uint32_t m_checksum = 0;
    /// The file's status when it was last found to hold what has been read.
    struct stat m_seen{};
    bool m_afterCut = false;
    bool m_atEnd = false;
};

} // namespace tidemark
