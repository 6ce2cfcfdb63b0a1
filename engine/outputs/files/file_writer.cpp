#include "engine/outputs/files/file_writer.h"

#include "engine/core/terminal_text.h"
#include "engine/net/waiting.h"
#include "engine/outputs/files/file_identity.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <thread>
#include <utility>

namespace tidemark {

namespace fs = std::filesystem;

namespace {

/// The errors that are another program's doing. No write to a file gives these codes.
constexpr std::errc takenByAnother = std::errc::operation_in_progress;
constexpr std::errc deletedByAnother = std::errc::identifier_removed;
constexpr std::errc changedByAnother = std::errc::owner_dead;

std::string describeFileError(std::error_code error)
{
    if (error == takenByAnother) {
        return "another run is still writing it";
    }
    if (error == deletedByAnother) {
        return "the file was deleted";
    }
    return error == changedByAnother ? "the file was emptied or overwritten" : describeWriteError(error);
}

/// A file that is named by a descriptor has a holder, who would not see another put in its place.
bool canBeSwapped(const std::string& path)
{
    std::error_code missing;
    return (!fs::exists(path, missing) || fs::is_regular_file(path, missing)) && !path.starts_with("/dev/fd/") &&
           !path.starts_with("/proc/");
}

} // namespace

FileWriter::FileWriter(std::string path, GivesUp givesUp, Replacing replacing)
    : m_path(std::move(path)), m_givesUp(std::move(givesUp)), m_replacing(replacing)
{
    attempt([this] { open(); });
}

FileWriter::~FileWriter()
{
    if (!m_draft.empty()) {
        unlink(m_draft.c_str());
    }
}

/// After the first error nothing more is done.
void FileWriter::attempt(const std::function<void()>& action)
{
    try {
        if (!m_error) {
            action();
        }
    } catch (const std::system_error& error) {
        m_error = error.code();
    }
}

void FileWriter::open()
{
    const std::optional<int> stream = standardStreamAt(m_path);
    if (!stream && m_replacing == Replacing::WhenWhole && canBeSwapped(m_path)) {
        openDraft();
    } else if (!stream) {
        openInPlace();
        claimGrowingFile();
    }
    m_writer.emplace(stream.value_or(m_file.get()));
}

void FileWriter::openDraft()
{
    struct stat old{};
    const bool exists = stat(m_path.c_str(), &old) == 0;
    if (exists ? access(m_path.c_str(), W_OK) != 0 : errno != ENOENT) {
        throw std::system_error(errno, std::generic_category());
    }
    const fs::path beside = finalPath(m_path).parent_path();
    const fs::path folder = exists && access(beside.c_str(), W_OK) != 0 ? fs::temp_directory_path() : beside;
    // The name is hidden, so that a run that reads the folder passes over it.
    const fs::path draft = folder / fmt::format(".tidemark-{}-{:08x}", getpid(), std::random_device()());
    m_file = openForWriting(draft, O_CREAT | O_EXCL);
    m_draft = draft;
    if (exists) {
        [[maybe_unused]] const int onlyRootMay = fchown(m_file.get(), old.st_uid, old.st_gid);
        fchmod(m_file.get(), old.st_mode & ACCESSPERMS);
    }
}

void FileWriter::openInPlace()
{
    for (const Instant start = WallClock::now(); !m_file;) {
        try {
            m_file = openForWriting(m_path, m_replacing == Replacing::WhenWhole ? O_CREAT | O_TRUNC : O_CREAT);
        } catch (const std::system_error& error) {
            if (error.code() != noReader || m_givesUp(WallClock::now() - start)) {
                throw;
            }
            std::this_thread::sleep_for(pollInterval);
        }
    }
}

void FileWriter::claimGrowingFile()
{
    struct stat file{};
    m_grows = m_replacing == Replacing::WithFirstWrite && fstat(m_file.get(), &file) == 0 && S_ISREG(file.st_mode);
    m_hadName = file.st_nlink > 0;
    if (m_grows && !markInUse(m_file.get(), FileUse::Stream)) {
        throw std::system_error(std::make_error_code(takenByAnother));
    }
}

/// A file that is only renamed keeps what was written, so that is no error.
void FileWriter::checkGrowingFile()
{
    struct stat file{};
    if (!m_grows || fstat(m_file.get(), &file) != 0) {
        return;
    }
    const bool deleted = m_hadName && file.st_nlink == 0;
    if (deleted || file.st_size != lseek(m_file.get(), 0, SEEK_CUR)) {
        m_piecesWritten = 0;
        throw std::system_error(std::make_error_code(deleted ? deletedByAnother : changedByAnother));
    }
}

std::streamsize FileWriter::xsputn(const char* text, std::streamsize size)
{
    const std::string_view piece(text, size);
    if (m_writer && m_writer->isTerminal()) {
        m_buffer += escapeControls(piece, "\n");
    } else {
        m_buffer += piece;
    }
    m_pieceEnds.push_back(m_buffer.size());
    if (constexpr std::size_t mostBytes = 64 << 10; m_buffer.size() >= mostBytes) {
        sync();
    }
    return m_error ? 0 : size;
}

FileWriter::int_type FileWriter::overflow(int_type character)
{
    const char one = traits_type::to_char_type(character);
    return character == traits_type::eof() || xsputn(&one, 1) == 1 ? traits_type::not_eof(character)
                                                                   : traits_type::eof();
}

int FileWriter::sync()
{
    if (!m_buffer.empty()) {
        writeBuffer();
    }
    return m_error ? -1 : 0;
}

void FileWriter::writeBuffer()
{
    std::string_view left = m_buffer;
    attempt([&] {
        if (m_grows && !std::exchange(m_emptied, true) && ftruncate(m_file.get(), 0) != 0) {
            throw std::system_error(errno, std::generic_category());
        }
        checkGrowingFile();
        m_writer->writeAll(left, m_givesUp);
    });
    m_piecesWritten += std::ranges::upper_bound(m_pieceEnds, m_buffer.size() - left.size()) - m_pieceEnds.begin();
    m_pieceEnds.clear();
    m_buffer.clear();
}

void FileWriter::moveDraftIntoPlace()
{
    if (fsync(m_file.get()) != 0 && errno != EINVAL) {
        throw std::system_error(errno, std::generic_category());
    }
    const fs::path target = finalPath(m_path);
    if (rename(m_draft.c_str(), target.c_str()) == 0) {
        m_draft.clear();
    } else if (errno == EBUSY || errno == EXDEV || errno == EACCES || errno == EPERM) {
        // A file that is mounted into a container, or lies in another user's folder, can only be written over.
        std::ofstream inPlace(target, std::ios::binary);
        if (fs::file_size(m_draft) > 0) {
            inPlace << std::ifstream(m_draft, std::ios::binary).rdbuf();
        }
        if (!inPlace.flush()) {
            throw std::system_error(errno, std::generic_category());
        }
    } else {
        throw std::system_error(errno, std::generic_category());
    }
}

void FileWriter::finish()
{
    writeBuffer();
    if (!m_draft.empty()) {
        attempt([this] { moveDraftIntoPlace(); });
    }
    if (m_error) {
        throw std::runtime_error(fmt::format("cannot write {}: {}", m_path, describeFileError(m_error)));
    }
}

} // namespace tidemark
