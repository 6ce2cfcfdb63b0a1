#include "app/commands.h"
#include "app/output_file.h"
#include "app/standard_error.h"
#include "engine/core/input_error.h"
#include "engine/net/background_call.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

namespace tidemark {
namespace {

ExitStatus execute(const TextToShow& shown)
{
    printOutput(shown.text);
    return ExitStatus::Done;
}

/// Otherwise the next file to be opened, such as a recording, would take the number and get the rows or the messages.
/// Writes to a closed standard output still fail.
void occupyClosedStandardStreams()
{
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

ExitStatus executeCommandLine(int argc, char** argv)
{
    try {
        return std::visit([](const auto& options) { return execute(options); },
                          parseCommandLine({argv + 1, argv + argc}));
    } catch (const UsageError& error) {
        printLines(std::string("tidemark: ") + error.what());
        return ExitStatus::WrongUsage;
    } catch (const InputError& error) {
        printMessage(std::string("tidemark: ") + error.what());
    } catch (const std::exception& error) {
        printLines(std::string("tidemark: ") + error.what());
    }
    return ExitStatus::Failed;
}

ExitStatus runProgram(int argc, char** argv)
{
    occupyClosedStandardStreams();
    // A reader that has left, and a file past its size limit, become errors of the write.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    const ExitStatus status = executeCommandLine(argc, argv);
    return finishMessages() || status != ExitStatus::Done ? status : ExitStatus::Failed;
}

} // namespace
} // namespace tidemark

int main(int argc, char** argv)
{
    const auto status = static_cast<int>(tidemark::runProgram(argc, argv));
    // Exit handlers would race with a background call that is still running, and would wait forever for a stuck GPU.
    if (tidemark::backgroundCallsAreRunning() || tidemark::gpuIsStuck()) {
        std::_Exit(status);
    }
    return status;
}
