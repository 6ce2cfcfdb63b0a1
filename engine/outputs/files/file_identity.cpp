#include "engine/outputs/files/file_identity.h"

#include "engine/net/descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tidemark {
namespace {

bool isSameInode(const struct stat& a, const struct stat& b)
{
    return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/// A mark is a lock on one byte far past the file's end, where it hinders no reader or writer.
struct flock markOf(FileUse use)
{
    struct flock mark{};
    mark.l_type = F_WRLCK;
    mark.l_start = 0x7469'6465'6d61'726b + static_cast<int>(use);
    mark.l_len = 1;
    return mark;
}

bool isMarkedByAnother(int descriptor, FileUse use)
{
    struct flock found = markOf(use);
    return fcntl(descriptor, F_OFD_GETLK, &found) == 0 && found.l_type != F_UNLCK &&
           found.l_start == markOf(use).l_start;
}

} // namespace

std::filesystem::path finalPath(const std::filesystem::path& path)
{
    namespace fs = std::filesystem;
    constexpr int mostLinks = 40; // The kernel's limit. It also ends a loop of links.
    fs::path target = fs::absolute(path);
    std::error_code error;
    for (int links = 0; links < mostLinks && fs::is_symlink(target, error); ++links) {
        target = target.parent_path() / fs::read_symlink(target, error);
    }
    const fs::path canonical = fs::weakly_canonical(target, error);
    return error ? target : canonical;
}

bool isSameFile(const std::filesystem::path& a, const std::filesystem::path& b)
{
    // std::filesystem::equivalent does not compare pipes and devices.
    struct stat first{};
    struct stat second{};
    const bool bothExist = stat(a.c_str(), &first) == 0 && stat(b.c_str(), &second) == 0;
    return bothExist ? isSameInode(first, second) : finalPath(a) == finalPath(b);
}

bool isOpenAs(const std::string& path, int descriptor)
{
    struct stat named{};
    struct stat opened{};
    return stat(path.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 && isSameInode(named, opened);
}

std::optional<int> standardStreamAt(const std::string& path)
{
    if (path == standardOutput || isOpenAs(path, STDOUT_FILENO)) {
        return STDOUT_FILENO;
    }
    return isOpenAs(path, STDERR_FILENO) ? std::optional(STDERR_FILENO) : std::nullopt;
}

bool markInUse(int descriptor, FileUse use)
{
    struct flock mark = markOf(use);
    return fcntl(descriptor, F_OFD_SETLK, &mark) == 0 || !isMarkedByAnother(descriptor, use);
}

bool isInUse(const std::string& path, FileUse use)
{
    const int number = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return number >= 0 && isMarkedByAnother(Descriptor(number, "").get(), use);
}

} // namespace tidemark
