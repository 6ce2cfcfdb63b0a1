#include "output_file.h"

#include "source_spec.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>

namespace tidemark {

namespace fs = std::filesystem;

namespace {

bool isOpenAs(const std::string& path, int descriptor)
{
    struct stat named{};
    struct stat opened{};
    return stat(path.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino;
}

} // namespace

void checkOutputFile(const std::string& path, const std::vector<std::string>& inputs)
{
    if (path.empty()) {
        return;
    }
    std::error_code missing;
    for (const std::string& input : inputs) {
        if (fs::equivalent(path, input, missing)) {
            throw UsageError(path + " is an input, and would be overwritten");
        }
    }
    if (fs::is_directory(path, missing)) {
        throw std::system_error(std::make_error_code(std::errc::is_a_directory), "cannot write " + path);
    }
    const fs::path existing = fs::exists(path, missing) ? fs::path(path) : fs::absolute(path).parent_path();
    if (access(existing.c_str(), W_OK) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot write " + path);
    }
}

void writeFile(const std::string& path, const std::function<void(std::ostream&)>& write)
{
    // Opening standard output or error a second time would erase what has been printed to a file.
    std::ostream* out =
        isOpenAs(path, STDOUT_FILENO) ? &std::cout : (isOpenAs(path, STDERR_FILENO) ? &std::cerr : nullptr);
    std::ofstream file;
    if (out == nullptr) {
        file.open(path, std::ios::binary);
        out = &file;
    }
    if (*out) {
        write(*out);
        out->flush();
    }
    if (!*out) {
        throw std::system_error(errno, std::generic_category(), "cannot write " + path);
    }
}

} // namespace tidemark
