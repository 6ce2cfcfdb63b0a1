#include "app/commands.h"
#include "engine/net/background_call.h"

#include <iostream>

namespace tidemark {
namespace {

ExitStatus execute(const TextToShow& shown)
{
    std::cout << shown.text;
    return ExitStatus::Done;
}

ExitStatus executeCommandLine(int argc, char** argv)
{
    try {
        return std::visit([](const auto& options) { return execute(options); },
                          parseCommandLine({argv + 1, argv + argc}));
    } catch (const UsageError& error) {
        std::cerr << "tidemark: " << error.what() << '\n';
        return ExitStatus::WrongUsage;
    } catch (const std::exception& error) {
        std::cerr << "tidemark: " << error.what() << '\n';
        return ExitStatus::Failed;
    }
}

} // namespace
} // namespace tidemark

int main(int argc, char** argv)
{
    const auto status = static_cast<int>(tidemark::executeCommandLine(argc, argv));
    // Exit handlers would race with a background call that is still running, and would wait forever for a stuck GPU.
    if (tidemark::backgroundCallsAreRunning() || tidemark::gpuIsStuck()) {
        std::cout.flush();
        std::_Exit(status);
    }
    return status;
}
