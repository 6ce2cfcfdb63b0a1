#pragma once

#include "engine/net/descriptor.h"

#include <sys/inotify.h>

#include <filesystem>
#include <vector>

namespace tidemark {

/// Finds the files that have had a path while nobody looked, under the names that they have now. The kernel keeps the
/// record, so it is also kept while the process is suspended. Where it keeps none, none are found.
class RotationWatch {
public:
    explicit RotationWatch(const std::filesystem::path& path);
    RotationWatch(const RotationWatch&) = delete;
    RotationWatch& operator=(const RotationWatch&) = delete;
    ~RotationWatch();

    /// Opens the files that have taken the path since the last call, oldest first. The descriptor is empty for one that
    /// has been deleted or has left the folder.
    std::vector<Descriptor> takeNewFiles();

private:
    struct File {
        /// Empty if it has none in the folder.
        std::string name;
        /// Pairs the two events of a renaming.
        std::uint32_t cookie = 0;

        bool operator==(const File&) const = default;
    };

    static void readEvents();
    void follow(const inotify_event& event, std::string_view name);

    std::filesystem::path m_folder;
    std::string m_name;
    int m_watch = -1;
    std::vector<File> m_files;
};

} // namespace tidemark
