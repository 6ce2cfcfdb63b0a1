#include "engine/analysis/predictor/cpu/child_program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace tidemark {
namespace {

std::vector<char*> pointersTo(std::vector<std::string>& texts)
{
    std::vector<char*> pointers(texts.size() + 1);
    for (std::size_t i = 0; i < texts.size(); ++i) {
        pointers[i] = texts[i].data();
    }
    return pointers;
}

std::vector<std::string> environmentOf(const ChildProgram& program)
{
    std::vector<std::string> variables = {"LC_ALL=C", "TMPDIR=" + program.temporaryFolder.string()};
    for (char* const* variable = environ; *variable != nullptr; ++variable) {
        if (const std::string_view text = *variable; !text.starts_with("LC_ALL=") && !text.starts_with("TMPDIR=")) {
            variables.emplace_back(text);
        }
    }
    return variables;
}

/// The child has none of this program's open files.
pid_t spawn(const ChildProgram& program)
{
    std::vector<std::string> arguments = program.arguments;
    std::vector<std::string> environment = environmentOf(program);
    const std::vector<char*> argumentPointers = pointersTo(arguments);
    const std::vector<char*> environmentPointers = pointersTo(environment);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, program.input.c_str(), O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, program.log.c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    posix_spawn_file_actions_addchdir_np(&actions, program.workingFolder.c_str());
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawnattr_setpgroup(&attributes, program.processGroup);

    pid_t child = 0;
    const int error = posix_spawn(&child, argumentPointers.front(), &actions, &attributes, argumentPointers.data(),
                                  environmentPointers.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw std::system_error(error, std::generic_category(), arguments.front());
    }
    return child;
}

/// A few lines of C++ can make a compiler fill the memory or the disk.
void limitSizes(pid_t child)
{
    constexpr rlimit memory{rlim_t{4} << 30, rlim_t{4} << 30};
    constexpr rlimit file{rlim_t{256} << 20, rlim_t{256} << 20};
    prlimit(child, RLIMIT_AS, &memory, nullptr);
    prlimit(child, RLIMIT_FSIZE, &file, nullptr);
}

} // namespace

bool ChildProgram::run(const std::stop_token& stop) const
{
    const auto deadline = std::chrono::steady_clock::now() + timeLimit;
    const pid_t child = spawn(*this);
    limitSizes(child);
    while (waitpid(child, nullptr, WNOHANG) == 0) {
        if (stop.stop_requested() || std::chrono::steady_clock::now() > deadline) {
            kill(-(processGroup != 0 ? processGroup : child), SIGKILL);
            while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
            }
            return false;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return true;
}

} // namespace tidemark
