#include "engine/sources/live/input_name.h"

#include "engine/sources/files/data_files.h"

#include <fmt/format.h>

#include <map>
#include <mutex>

namespace tidemark {

InputName::InputName(const std::string& identity, const std::string& usual, std::vector<std::string> qualifiers)
{
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<const Claim>> claims;
    const std::scoped_lock lock(mutex);
    std::erase_if(claims, [](const auto& entry) { return entry.second.expired(); });
    for (const auto& [name, held] : claims) {
        if (m_claim = held.lock(); m_claim && m_claim->identity == identity) {
            return;
        }
    }
    std::erase(qualifiers, "");
    std::string name = usual;
    for (std::size_t i = 0; claims.contains(name); ++i) {
        name = fmt::format("{} ({})", usual,
                           i < qualifiers.size() ? qualifiers[i] : std::to_string(i - qualifiers.size() + 2));
    }
    claims[name] = m_claim = std::make_shared<const Claim>(Claim{identity, name});
}

InputName InputName::ofFile(const std::string& path)
{
    std::error_code noFolder;
    const std::filesystem::path whole = std::filesystem::absolute(path, noFolder).lexically_normal();
    return {whole.string(), inputNameOf(path), {whole.parent_path().filename().string()}};
}

} // namespace tidemark
