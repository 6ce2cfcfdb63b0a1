#include "engine/recording/store/store_folder.h"

#include <fmt/format.h>

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

namespace tidemark {
namespace {

namespace fs = std::filesystem;

constexpr const char* lockName = "tidemark.lock";

std::optional<std::uint64_t> numberOfSegment(const fs::path& path)
{
    const std::string name = path.filename();
    std::uint64_t number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    return segmentPath({}, number) == name ? std::optional(number) : std::nullopt;
}

bool hasUsersFiles(const fs::path& folder)
{
    std::error_code missing;
    return std::ranges::any_of(fs::directory_iterator(folder, missing), [](const fs::directory_entry& entry) {
        const std::string name = entry.path().filename();
        return !name.starts_with('.') && name != "lost+found";
    });
}

/// Others get no access to a new store, since they could read all of its data.
void makeFolder(const fs::path& folder)
{
    const fs::path whole = fs::absolute(folder / "").parent_path();
    std::error_code failure;
    fs::create_directories(whole.parent_path(), failure);
    if (mkdir(whole.c_str(), S_IRWXU | S_IRWXG) == 0) {
        syncToDisk(whole.parent_path());
    } else if (errno != EEXIST) {
        throw std::system_error(failure ? failure : std::error_code(errno, std::generic_category()));
    }
}

} // namespace

bool isSegment(const fs::path& path)
{
    return numberOfSegment(path).has_value();
}

bool isStore(const std::string& path)
{
    std::error_code failure;
    for (fs::directory_iterator each(path, failure), end; !failure && each != end; each.increment(failure)) {
        if (each->path().filename() == lockName || isSegment(each->path())) {
            return true;
        }
    }
    return false;
}

fs::path segmentPath(const fs::path& folder, std::uint64_t number)
{
    return folder / fmt::format("{:010}.tidemark-segment", number);
}

fs::path unfinishedSegmentPath(const fs::path& folder)
{
    return folder / "next.tidemark-segment";
}

std::vector<std::uint64_t> segmentNumbers(const fs::path& folder)
{
    std::vector<std::uint64_t> numbers;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (const std::optional<std::uint64_t> number = numberOfSegment(entry.path())) {
            numbers.push_back(*number);
        }
    }
    std::ranges::sort(numbers);
    return numbers;
}

void syncToDisk(const fs::path& path)
{
    const OpenFile file(std::fopen(path.c_str(), "re"), std::fclose);
    if (!file || fsync(fileno(file.get())) != 0) {
        throw std::system_error(errno, std::generic_category());
    }
}

StoreLock::StoreLock(const std::string& folder) : m_folder(folder)
{
    try {
        if (!isStore(folder) && hasUsersFiles(folder)) { // As an input, the folder would no longer stand for those.
            throw std::runtime_error("it has other files; name a new or empty folder");
        }
        renew();
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format("cannot write the store {}: {}", folder, error.what()));
    }
}

bool StoreLock::isInPlace() const
{
    struct stat held = {};
    struct stat named = {};
    return m_file && fstat(fileno(m_file.get()), &held) == 0 &&
           stat((fs::path(m_folder) / lockName).c_str(), &named) == 0 && held.st_ino == named.st_ino;
}

void StoreLock::renew()
{
    if (isInPlace()) {
        return;
    }
    const fs::path path = fs::path(m_folder) / lockName;
    makeFolder(m_folder);
    OpenFile file(std::fopen(path.c_str(), "ae"), std::fclose);
    if (!file || flock(fileno(file.get()), LOCK_EX | LOCK_NB) != 0) {
        throw errno == EWOULDBLOCK ? std::runtime_error("another tidemark serve is writing to it")
                                   : std::runtime_error(std::generic_category().message(errno));
    }
    m_file = std::move(file);
}

} // namespace tidemark
