#pragma once

#include "engine/recording/storage/block_scan.h"

#include <filesystem>

namespace tidemark {

/// Whether it is a folder that is or has been a store.
bool isStore(const std::string& path);
/// Whether it is one of a store's files of data, by its name.
bool isSegment(const std::filesystem::path& path);

std::filesystem::path segmentPath(const std::filesystem::path& folder, std::uint64_t number);
/// A segment has this name until its first commit.
std::filesystem::path unfinishedSegmentPath(const std::filesystem::path& folder);
/// In rising order. Throws std::system_error.
std::vector<std::uint64_t> segmentNumbers(const std::filesystem::path& folder);
/// Returns once the file or the folder's list of names is on the disk. Throws std::system_error.
void syncToDisk(const std::filesystem::path& path);

/// The right to write a store. It ends with this object or with the process.
class StoreLock {
public:
    /// Makes the folder if there is none. Throws std::runtime_error, also if another process has the right.
    explicit StoreLock(const std::string& folder);

    /// As the user has named it.
    const std::string& folder() const { return m_folder; }
    /// False if someone has deleted the folder, or the file that stands for the right.
    bool isInPlace() const;
    /// Makes the folder and takes the right again, if someone has deleted them.
    void renew();

private:
    std::string m_folder;
    OpenFile m_file{nullptr, std::fclose};
};

} // namespace tidemark
