#include "app/output_file.h"

#include "engine/sources/own_options.h"
#include "engine/sources/source_spec.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

namespace tidemark {

namespace fs = std::filesystem;

bool isOpenAs(const std::string& path, int descriptor)
{
    struct stat named{};
    struct stat opened{};
    return stat(path.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino;
}

namespace {

fs::path resolved(const std::string& path)
{
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path), ignored);
}

bool isReadAs(const std::string& path, const std::string& input)
{
    std::error_code missing;
    if (input == "-") {
        return isOpenAs(path, STDIN_FILENO);
    }
    if (!fs::is_directory(input, missing)) {
        return fs::equivalent(path, input, missing);
    }
    const fs::path within = resolved(path).lexically_relative(resolved(input));
    return std::ranges::none_of(within, [](const fs::path& part) { return part.string().starts_with('.'); });
}

void checkWritable(const std::string& path)
{
    std::error_code missing;
    if (fs::is_directory(path, missing)) {
        throw std::system_error(std::make_error_code(std::errc::is_a_directory), "cannot write " + path);
    }
    const fs::path existing = fs::exists(path, missing) ? fs::path(path) : fs::absolute(path).parent_path();
    if (access(existing.c_str(), W_OK) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot write " + path);
    }
}

} // namespace

void checkOutputFiles(std::vector<std::string> paths, const std::vector<std::string>& inputs)
{
    std::erase(paths, "");
    std::set<fs::path> seen;
    for (const std::string& path : paths) {
        checkWritable(path);
        std::error_code missing;
        if (fs::exists(path, missing) && !fs::is_regular_file(path, missing)) {
            continue; // Writing to a terminal or a pipe overwrites nothing.
        }
        if (std::ranges::any_of(inputs, [&](const std::string& input) { return isReadAs(path, pathOf(input)); })) {
            throw UsageError(path + " is among the inputs: it would be overwritten, or read as data the next time");
        }
        if (!seen.insert(resolved(path)).second && !isOpenAs(path, STDOUT_FILENO)) {
            throw UsageError(path + " is named for two outputs");
        }
    }
}

void checkNotReplaced(const std::string& path, bool force)
{
    std::error_code missing;
    if (!fs::exists(path, missing)) {
        return;
    }
    if (!fs::is_regular_file(path, missing)) {
        throw std::runtime_error(path + " is not an ordinary file");
    }
    if (!force) {
        throw std::runtime_error(path + " exists; choose another name, or replace it with --force");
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
