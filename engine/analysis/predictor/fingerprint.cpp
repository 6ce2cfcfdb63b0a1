#include "engine/analysis/predictor/fingerprint.h"

#include "engine/core/text.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <deque>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

namespace tidemark {
namespace {

/// Empty if the line includes no file.
std::string_view includedBy(std::string_view line)
{
    for (const std::string_view word : {"#", "include"}) {
        line = trimmed(line);
        if (!line.starts_with(word)) {
            return {};
        }
        line.remove_prefix(word.size());
    }
    line = trimmed(line);
    return line.starts_with('"') || line.starts_with('<') ? line.substr(1, line.find_first_of("\">", 1) - 1) : "";
}

/// Looks where the compilers do: beside the file that names it, and then beside the predictor. Empty if it is not
/// there.
std::filesystem::path findIncluded(std::string_view name, const std::filesystem::path& includer,
                                   const std::filesystem::path& predictor)
{
    for (const std::filesystem::path& beside : {includer, predictor}) {
        std::error_code missing;
        if (std::filesystem::path file = beside.parent_path() / name; std::filesystem::is_regular_file(file, missing)) {
            return file.lexically_normal();
        }
    }
    return {};
}

} // namespace

std::string fingerprintOf(const std::string& path, const std::string& source)
{
    // Through links, a file that includes itself can have ever new paths.
    constexpr std::size_t mostFiles = 1000;
    std::deque<std::pair<std::filesystem::path, std::string>> files = {{path, source}};
    std::set<std::filesystem::path> seen;
    XXH64_hash_t hash = 0;
    for (; !files.empty(); files.pop_front()) {
        const auto& [file, text] = files.front();
        hash = XXH3_64bits_withSeed(text.data(), text.size(), hash);
        std::istringstream lines(text);
        for (std::string line; std::getline(lines, line) && seen.size() < mostFiles;) {
            const std::string_view name = includedBy(line);
            const std::filesystem::path included = name.empty() ? "" : findIncluded(name, file, path);
            if (!included.empty() && seen.insert(included).second) {
                std::ostringstream content;
                content << std::ifstream(included, std::ios::binary).rdbuf();
                files.emplace_back(included, std::move(content).str());
            }
        }
    }
    return fmt::format("{:016x}", hash);
}

} // namespace tidemark
