#include "app/output_file.h"

#include "app/stall_limits.h"
#include "app/standard_error.h"
#include "engine/outputs/files/file_identity.h"
#include "engine/outputs/files/file_writer.h"
#include "engine/outputs/files/output_guard.h"

#include <unistd.h>

#include <ostream>

namespace tidemark {

void checkNotReplaced(const std::string& path, bool force)
{
    std::error_code missing;
    if (!std::filesystem::exists(path, missing)) {
        return;
    }
    if (!std::filesystem::is_regular_file(path, missing)) {
        throw std::runtime_error(path + " is not an ordinary file");
    }
    if (!force) {
        throw std::runtime_error(path + " exists; choose another name, or replace it with --force");
    }
}

void writeFile(const std::string& path, const std::function<void(std::ostream&)>& write)
{
    const std::optional<int> stream = standardStreamAt(path);
    if (stream) {
        flushMessages();
    } else {
        checkReplaceable({path}); // The file may have come into being since the start of a long run.
    }
    FileWriter file(path, stream == STDOUT_FILENO ? givesUpOnStandardOutput : givesUpOnFile);
    std::ostream out(&file);
    write(out);
    file.finish();
}

void writeFile(const std::string& path, std::string_view contents)
{
    writeFile(path, [contents](std::ostream& out) { out << contents; });
}

void printOutput(std::string_view text)
{
    flushMessages();
    FileWriter file(standardOutput, givesUpOnStandardOutput);
    std::ostream(&file) << text;
    if (file.pubsync(); file.error() != std::errc::broken_pipe) {
        file.finish();
    }
}

bool tryWriting(const std::function<void()>& write)
{
    try {
        write();
        return true;
    } catch (const std::exception& error) {
        printMessage(std::string("tidemark: ") + error.what());
        return false;
    }
}

} // namespace tidemark
