#include "engine/net/rotation_watch.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>

namespace tidemark {
namespace {

/// A user may have only a few queues, so all watches share one.
struct FolderEvents {
    std::mutex mutex;
    int queue = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    std::vector<RotationWatch*> watches;
};

FolderEvents& folderEvents()
{
    static FolderEvents events;
    return events;
}

} // namespace

RotationWatch::RotationWatch(const std::filesystem::path& path)
    : m_folder(path.has_parent_path() ? path.parent_path() : "."), m_name(path.filename())
{
    FolderEvents& events = folderEvents();
    const std::scoped_lock lock(events.mutex);
    readEvents(); // Those from before now are for the other watches.
    m_watch = inotify_add_watch(events.queue, m_folder.c_str(), IN_CREATE | IN_DELETE | IN_MOVE);
    events.watches.push_back(this);
}

RotationWatch::~RotationWatch()
{
    FolderEvents& events = folderEvents();
    const std::scoped_lock lock(events.mutex);
    std::erase(events.watches, this);
    if (std::ranges::count(events.watches, m_watch, &RotationWatch::m_watch) == 0) {
        inotify_rm_watch(events.queue, m_watch);
    }
}

std::vector<Descriptor> RotationWatch::takeNewFiles()
{
    const std::scoped_lock lock(folderEvents().mutex);
    readEvents();
    std::vector<Descriptor> opened;
    // They are opened again if their names have changed meanwhile.
    for (std::vector<File> files; files != m_files; readEvents()) {
        files = m_files;
        opened.clear();
        for (const File& file : files) {
            const int number =
                file.name.empty() ? -1 : open((m_folder / file.name).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
            opened.push_back(number < 0 ? Descriptor() : Descriptor(number, ""));
        }
    }
    m_files.clear();
    return opened;
}

void RotationWatch::readEvents()
{
    const FolderEvents& events = folderEvents();
    alignas(inotify_event) std::array<char, 4096> bytes{};
    // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): the queue does not block
    for (ssize_t size = 0; (size = read(events.queue, bytes.data(), bytes.size())) > 0;) {
        for (const char* at = bytes.data(); at < bytes.data() + size;) {
            const auto& event = *reinterpret_cast<const inotify_event*>(at);
            for (RotationWatch* const watch : events.watches) {
                if (watch->m_watch == event.wd && event.len > 0) {
                    watch->follow(event, at + sizeof event);
                }
            }
            at += sizeof event + event.len;
        }
    }
}

void RotationWatch::follow(const inotify_event& event, std::string_view name)
{
    const bool arrives = (event.mask & (IN_CREATE | IN_MOVED_TO)) != 0;
    bool known = false;
    for (File& file : m_files) {
        if (file.name == name) {
            file = {{}, arrives ? 0 : event.cookie};
        } else if (arrives && event.cookie != 0 && file.cookie == event.cookie) {
            file = {std::string(name)};
            known = true;
        }
    }
    constexpr std::size_t mostFiles = 256;
    if (arrives && !known && name == m_name && m_files.size() < mostFiles) {
        m_files.push_back({m_name});
    }
}

} // namespace tidemark
