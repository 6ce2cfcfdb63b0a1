#include "engine/outputs/files/log_file.h"

#include "engine/outputs/files/file_identity.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

namespace tidemark {

LogFile::LogFile(std::string path)
{
    if (const std::optional<int> stream = standardStreamAt(path)) {
        m_writer.emplace(*stream);
        return;
    }
    m_path = std::move(path);
    std::error_code missing;
    m_isNamedPipe = std::filesystem::is_fifo(m_path, missing);
    try {
        reopen();
    } catch (const std::system_error& error) {
        if (!m_isNamedPipe || error.code() != noReader) {
            throw std::system_error(error.code(), "cannot write " + m_path);
        }
    }
}

void LogFile::reopen()
{
    m_file = openForWriting(m_path, m_isNamedPipe ? O_APPEND : O_APPEND | O_CREAT);
    m_writer.emplace(m_file.get());
    markInUse(m_file.get(), FileUse::Log); // Several runs may share a log.
}

bool LogFile::prepare()
{
    if (m_path.empty()) {
        return true;
    }
    const bool replaced = !m_file || !isOpenAs(m_path, m_file.get());
    if (replaced) {
        reopen();
    }
    struct stat file{};
    if (fstat(m_file.get(), &file) != 0 || !S_ISREG(file.st_mode) || lseek(m_file.get(), 0, SEEK_CUR) == file.st_size) {
        return !replaced;
    }
    endLastLine();
    return false;
}

/// A crash or a full disk can leave half a line, which must not spoil the next.
void LogFile::endLastLine()
{
    char last = '\n';
    std::ifstream(m_path, std::ios::binary).seekg(-1, std::ios::end).get(last);
    if (std::string_view ending = "\n"; last != '\n') {
        m_writer->writeSome(ending);
    }
}

bool LogFile::writeSome(std::string_view& text)
{
    try {
        return m_writer->writeSome(text);
    } catch (const std::system_error& error) {
        // The pipe stays open, so that its next reader also gets what the last one left in it.
        if (m_isNamedPipe && error.code() == std::errc::broken_pipe) {
            throw std::system_error(std::make_error_code(noReader));
        }
        throw;
    }
}

} // namespace tidemark
