#include "engine/formats/time/zone_rules.h"

#include "engine/core/text.h"

#include <date/tz.h>

// In C++20, ptz.h of date 3.0.1 finds this name in both std::chrono and date, unless it is declared nearer.
namespace Posix {     // NOLINT(readability-identifier-naming): the library's
using date::hh_mm_ss; // NOLINT(misc-unused-using-decls)
}
// It also defines a function that is not inline, so no other file of the program may include it.
#include <date/ptz.h>

#include <fstream>
#include <map>
#include <mutex>

namespace tidemark {
namespace {

constexpr const char* zoneFolder = "/usr/share/zoneinfo/";

/// Maps each name of the database to its zone. Old names such as US/Eastern may have no file of their own.
std::map<std::string, std::string> listZones()
{
    std::map<std::string, std::string> zones;
    std::ifstream source(zoneFolder + std::string("tzdata.zi"));
    for (std::string line; std::getline(source, line);) {
        if (const bool link = line.starts_with("L "); link || line.starts_with("Z ")) {
            if (const std::vector<std::string> words = splitList(line, ' '); words.size() > 2) {
                zones[words[link ? 2 : 1]] = words[1];
            }
        }
    }
    return zones;
}

/// A zone's file lists its transitions up to 2037. Its last line is a POSIX rule for all later times, such as
/// "CET-1CEST,M3.5.0,M10.5.0/3", which the date library does not read by itself.
std::string finalRuleOf(const std::string& name)
{
    std::ifstream file(zoneFolder + name, std::ios::binary);
    std::string last;
    for (std::string line; std::getline(file, line);) {
        last = line;
    }
    return last;
}

/// The library cannot parse a transition at a negative hour, which Greenland has ("M3.5.0/-1"). This moves both of the
/// rule's transitions later by `delay`, so that the rule applies to times that are moved by the same amount.
std::string delayedRule(const std::string& rule, std::chrono::hours delay)
{
    constexpr int defaultHour = 2;
    const std::vector<std::string> parts = splitList(rule);
    std::string delayed = parts.at(0);
    for (std::size_t i = 1; i < parts.size(); ++i) {
        const std::string& part = parts[i];
        const std::size_t slash = part.find('/');
        const int hour = slash == std::string::npos ? defaultHour : std::stoi(part.substr(slash + 1));
        delayed += ',' + part.substr(0, slash) + '/' + std::to_string(hour + delay.count()) +
                   part.substr(std::min(part.find(':'), part.size()));
    }
    return delayed;
}

ZoneRules loadZoneRules(const std::string& name)
{
    const date::time_zone* const zone = date::locate_zone(name);
    const std::string ruleText = finalRuleOf(name);
    const std::chrono::hours delay(ruleText.find("/-") == std::string::npos ? 0 : 24);
    return [zone, delay, finalRule = Posix::time_zone(delayedRule(ruleText, delay))](Time time) -> Duration {
        const auto second = std::chrono::floor<std::chrono::seconds>(time);
        const date::sys_info listed = zone->get_info(second);
        const bool afterLastTransition = listed.end > std::chrono::floor<std::chrono::seconds>(Time::max());
        return afterLastTransition ? finalRule.get_info(second + delay).offset : listed.offset;
    };
}

} // namespace

ZoneRules findZoneRules(const std::string& name)
{
    // Every parser that is opened asks for its zone, and a sender may start each message with a header.
    static std::map<std::string, ZoneRules> loaded;
    static std::mutex mutex;
    static const std::map<std::string, std::string> zones = listZones();
    const auto listed = zones.find(name);
    if (listed == zones.end()) {
        return nullptr;
    }
    const std::scoped_lock lock(mutex);
    ZoneRules& rules = loaded[name];
    try {
        if (!rules) {
            rules = loadZoneRules(listed->second);
        }
    } catch (const std::exception&) { // The zone is listed, but its file is missing or damaged.
        return nullptr;
    }
    return rules;
}

} // namespace tidemark
