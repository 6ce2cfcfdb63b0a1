#include "app/commands.h"
#include "app/monitor_setup.h"
#include "app/output_file.h"
#include "app/standard_error.h"
#include "engine/core/input_error.h"
#include "engine/core/overloaded.h"
#include "engine/net/background_call.h"
#include "engine/outputs/files/output_guard.h"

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

std::vector<std::string> inputFilesOfCommand(const Command& command)
{
    using Files = std::vector<std::string>;
    return std::visit(Overloaded{[](const MonitorOptions& options) { return inputFilesOf(options); },
                                 [](const InputOptions& options) {
                                     Files files = filesReadBy(options.source);
                                     files.push_back(options.engine.prediction.predictor);
                                     return files;
                                 },
                                 [](const ReportOptions& options) { return options.recordings; },
                                 [](const DoctorOptions& options) { return Files{options.file}; },
                                 [](const TextToShow& /*shown*/) { return Files(); }},
                      command);
}

ExitStatus executeCommandLine(int argc, char** argv)
{
    try {
        checkStandardError({}); // Not even an error in the arguments may be written into a recording.
        const Command command = parseCommandLine({argv + 1, argv + argc});
        checkStandardError(inputFilesOfCommand(command));
        return std::visit([](const auto& options) { return execute(options); }, command);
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
