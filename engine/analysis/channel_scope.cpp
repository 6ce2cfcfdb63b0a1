#include "engine/analysis/channel_scope.h"

#include "engine/core/text.h"

#include <stdexcept>

namespace tidemark {
namespace {

constexpr std::string_view eachGroup = "each group";

bool takeWord(std::string_view& text, std::string_view word)
{
    const bool isThere = sameName(text.substr(0, text.find(' ')), word);
    text = trimmed(text.substr(isThere ? word.size() : 0));
    return isThere;
}

void takeGroup(std::string_view text, ChannelScope& scope)
{
    if (takeWord(text, "in")) {
        scope.inEachGroup = sameName(text, eachGroup);
        const std::string name = takeName(text, "\n");
        scope.group = scope.inEachGroup ? "" : name;
    }
    if (!text.empty()) {
        throw std::invalid_argument(inQuotes(text) + " is not expected there");
    }
}

} // namespace

std::string takeName(std::string_view& text, std::string_view stop)
{
    const bool isQuoted = text.starts_with('"');
    const std::size_t end = isQuoted ? text.find('"', 1) : std::min(text.find(stop), text.size());
    if (end == std::string_view::npos) {
        throw std::invalid_argument("a name's quotes are not closed");
    }
    const std::string_view name = trimmed(isQuoted ? text.substr(1, end - 1) : text.substr(0, end));
    if (name.empty()) {
        throw std::invalid_argument("a name is missing");
    }
    text = trimmed(text.substr(isQuoted ? end + 1 : end));
    return std::string(name);
}

std::size_t findOutsideQuotes(std::string_view text, std::string_view characters)
{
    bool inside = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        inside = inside != (text[at] == '"');
        if (!inside && characters.find(text[at]) != std::string_view::npos) {
            return at;
        }
    }
    return std::string_view::npos;
}

std::string writtenName(const std::string& name)
{
    return name.find_first_of(" <>='") == std::string::npos ? name : '"' + name + '"';
}

ChannelScope ChannelScope::takeFrom(std::string_view& text)
{
    text = trimmed(text);
    const std::size_t space = std::min(text.find(' '), text.size());
    std::string_view rest = trimmed(text.substr(space));
    text = text.substr(0, space);
    ChannelScope scope;
    if (takeWord(rest, "of")) {
        scope.variable = takeName(rest, " in ");
    }
    takeGroup(rest, scope);
    return scope;
}

ChannelScope ChannelScope::parse(std::string_view text)
{
    text = trimmed(text);
    ChannelScope scope;
    if (std::string_view ahead = text; !text.empty() && !takeWord(ahead, "in")) {
        scope.variable = takeName(text, " in ");
    }
    takeGroup(text, scope);
    return scope;
}

bool ChannelScope::hasVariable(std::string_view name) const
{
    return variable.empty() || sameName(variable, name);
}

bool ChannelScope::has(const ChannelName& channel) const
{
    return hasVariable(channel.variable) && (inEachGroup ? !channel.group.empty() : sameName(group, channel.group));
}

bool ChannelScope::covers(const ChannelName& channel) const
{
    return namesGroups() ? has(channel) : hasVariable(channel.variable);
}

bool ChannelScope::overlaps(const ChannelScope& other) const
{
    return (other.variable.empty() || hasVariable(other.variable)) && namesGroups() == other.namesGroups() &&
           (inEachGroup || other.inEachGroup || sameName(group, other.group));
}

std::string ChannelScope::text() const
{
    const std::string ofVariable = variable.empty() ? "" : " of " + writtenName(variable);
    return ofVariable + (namesGroups() ? " in " + (inEachGroup ? std::string(eachGroup) : writtenName(group)) : "");
}

} // namespace tidemark
