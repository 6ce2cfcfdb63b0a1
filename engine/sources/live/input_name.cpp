#include "engine/sources/live/input_name.h"

#include "engine/formats/reading_options.h"
#include "engine/sources/files/data_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

namespace tidemark {
namespace {

std::filesystem::path wholePathOf(const std::string& path)
{
    std::error_code noFolder;
    return std::filesystem::absolute(path, noFolder).lexically_normal();
}

} // namespace

struct InputName::Registry {
    /// A file that is played and then followed keeps its name.
    bool isReserved(const std::string& name, const std::string& identity) const
    {
        return std::ranges::any_of(reserved, [&](const std::weak_ptr<const Reserved>& each) {
            const std::shared_ptr<const Reserved> names = each.lock();
            if (!names || !names->contains(name)) {
                return false;
            }
            const auto [first, last] = names->equal_range(name);
            return std::none_of(first, last, [&](const auto& file) { return identity.starts_with(file.second + '?'); });
        });
    }

    bool isClaimed(const std::string& name) const
    {
        const auto found = claims.find(name);
        return found != claims.end() && !found->second.expired();
    }

    /// An archive claims a name for each member, so the sweep waits until their number has doubled.
    void dropExpired()
    {
        if (byIdentity.size() > 2 * keptAtLastSweep) {
            const auto hasExpired = [](const auto& entry) { return entry.second.expired(); };
            std::erase_if(claims, hasExpired);
            std::erase_if(byIdentity, hasExpired);
            keptAtLastSweep = byIdentity.size();
        }
    }

    std::mutex mutex;
    std::map<std::string, std::weak_ptr<const Claim>> claims;
    std::map<std::string, std::weak_ptr<const Claim>> byIdentity;
    std::size_t keptAtLastSweep = 0;
    std::vector<std::weak_ptr<const Reserved>> reserved;
};

InputName::Registry& InputName::registry()
{
    static Registry names;
    return names;
}

InputName::InputName(const std::string& identity, const std::string& usual, std::vector<std::string> qualifiers)
{
    const std::scoped_lock lock(registry().mutex);
    registry().dropExpired();
    std::weak_ptr<const Claim>& own = registry().byIdentity[identity];
    if (m_claim = own.lock(); m_claim) {
        return;
    }
    std::erase(qualifiers, "");
    std::string name = usual;
    for (std::size_t i = 0; registry().isClaimed(name) || registry().isReserved(name, identity); ++i) {
        name = fmt::format("{} ({})", usual,
                           i < qualifiers.size() ? qualifiers[i] : std::to_string(i - qualifiers.size() + 2));
    }
    registry().claims[name] = own = m_claim = std::make_shared<const Claim>(Claim{identity, name});
}

InputName InputName::ofFile(const std::string& path, const ColumnChoice& choice, const std::string& usual)
{
    const std::filesystem::path whole = wholePathOf(path);
    const std::string start = whole.string() + '?';
    const std::string chosen = chosenPart(choice);
    std::unique_lock lock(registry().mutex);
    const bool readTwice = std::ranges::any_of(registry().claims, [&](const auto& entry) {
        const std::shared_ptr<const Claim> claim = entry.second.lock();
        return claim && claim->identity.starts_with(start);
    });
    lock.unlock();
    return {start + chosen,
            usual.empty() ? inputNameOf(path) : usual,
            {readTwice ? chosen : whole.parent_path().filename().string()}};
}

std::string InputName::chosenPart(const ColumnChoice& choice)
{
    ColumnChoice chosen;
    chosen.values = choice.values;
    chosen.where = choice.where;
    std::string text;
    for (const auto& [option, value] : settingsOf(chosen)) {
        text += fmt::format("{}{}={}", text.empty() ? "" : "&", option, value);
    }
    return text;
}

std::shared_ptr<const InputName::Reserved> InputName::reserve(const std::vector<std::string>& paths)
{
    const auto names = std::make_shared<Reserved>();
    for (const std::string& path : paths) {
        names->emplace(inputNameOf(path), wholePathOf(path));
    }
    const std::scoped_lock lock(registry().mutex);
    std::erase_if(registry().reserved, [](const auto& each) { return each.expired(); });
    registry().reserved.push_back(names);
    return names;
}

} // namespace tidemark
