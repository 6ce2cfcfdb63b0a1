#include "commands.h"

#include "inputs.h"
#include "json_lines_output.h"
#include "output_file.h"
#include "signals.h"

#include <iostream>

namespace tidemark {

ExitStatus execute(const SendOptions& options)
{
    const bool toFile = options.destination != "-";
    if (toFile && (options.destination.find("://") != std::string::npos ||
                   !(options.destination.ends_with(".jsonl") || options.destination.ends_with(".ndjson")))) {
        throw UsageError("--to: " + options.destination + " is not - or a file that ends in .jsonl");
    }
    inspect(options.source);
    if (toFile) {
        checkOutputFiles({options.destination}, options.source.inputs);
        checkNotReplaced(options.destination, options.force);
    }
    catchSignals();

    const Instant deadline = deadlineAfter(options.stopAfter);
    const auto send = [&](std::ostream& out) {
        JsonLinesOutput output(
            out, options.source.strict, [deadline] { return interrupted() || WallClock::now() >= deadline; },
            [](const std::string& message) { std::cerr << message << '\n'; });
        createSource(options.source)->run(output);
        if (out.flush()) {
            std::cerr << "sent: " << output.updates() << ", skipped: " << output.skippedRows() << '\n';
        }
    };
    try {
        writeFile(toFile ? options.destination : "/dev/stdout", send);
    } catch (const std::system_error& error) {
        if (error.code() != std::errc::broken_pipe) {
            throw;
        }
    }
    return ExitStatus::Done;
}

} // namespace tidemark
