#include "output_file.h"

#include "source_spec.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace tidemark {

namespace fs = std::filesystem;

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
    std::ofstream file(path, std::ios::binary);
    if (file) {
        write(file);
        file.close();
    }
    if (!file) {
        throw std::system_error(errno, std::generic_category(), "cannot write " + path);
    }
}

} // namespace tidemark
