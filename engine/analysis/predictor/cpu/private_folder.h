#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string_view>

namespace tidemark {

/// A temporary folder that only this user can enter. It is removed even if this process is killed: a shell waits for
/// that, and first ends the programs in processGroup(). Failures are thrown as std::system_error.
class PrivateFolder {
public:
    PrivateFolder();
    PrivateFolder(const PrivateFolder&) = delete;
    PrivateFolder& operator=(const PrivateFolder&) = delete;
    ~PrivateFolder();

    const std::filesystem::path& path() const { return m_path; }
    /// For the programs that work in the folder. It is 0 if no shell could be started.
    pid_t processGroup() const { return m_shell; }

    std::filesystem::path write(const std::filesystem::path& name, std::string_view text) const;

private:
    void startShell();

    std::filesystem::path m_path;
    pid_t m_shell = 0;
    /// The shell waits for this end of a pipe to be closed.
    int m_pipe = -1;
};

} // namespace tidemark
