#include "engine/analysis/predictor/cpu/private_folder.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <fstream>

namespace tidemark {

PrivateFolder::PrivateFolder()
{
    const char* const given = std::getenv("TMPDIR"); // NOLINT(concurrency-mt-unsafe): nothing sets it.
    const std::filesystem::path parent = std::filesystem::absolute(given != nullptr && *given != '\0' ? given : "/tmp");
    std::string name = parent / "tidemark-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        throw std::system_error(errno, std::generic_category(), "no temporary folder in " + parent.string());
    }
    m_path = name;
    startShell();
}

PrivateFolder::~PrivateFolder()
{
    if (m_pipe >= 0) {
        close(m_pipe);
    }
    while (m_shell != 0 && waitpid(m_shell, nullptr, 0) < 0 && errno == EINTR) {
    }
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
}

/// The shell leads a new process group, so Ctrl+C does not reach it, and `kill 0` reaches only what has joined it.
void PrivateFolder::startShell()
{
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        return;
    }
    m_pipe = ends[1];
    std::string shell = "/bin/sh";
    std::string option = "-c";
    std::string script = R"(trap '' HUP INT TERM; read -r line; kill -s TERM 0; command -p rm -rf "$1")";
    std::string folder = m_path;
    const std::array<char*, 6> arguments = {shell.data(), option.data(), script.data(), shell.data(), folder.data()};
    const std::array<char*, 1> environment{};

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDIN_FILENO + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    if (posix_spawn(&m_shell, shell.c_str(), &actions, &attributes, arguments.data(), environment.data()) != 0) {
        m_shell = 0;
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
}

std::filesystem::path PrivateFolder::write(const std::filesystem::path& name, std::string_view text) const
{
    std::filesystem::path file = m_path / name;
    std::filesystem::create_directories(file.parent_path());
    if (!(std::ofstream(file, std::ios::binary) << text << std::flush)) {
        throw std::system_error(errno, std::generic_category(), "cannot write in " + m_path.string());
    }
    return file;
}

} // namespace tidemark
