#pragma once

#include "engine/core/series/channel_name.h"

namespace tidemark {

/// The channels that a rule, a limit or a predictor is for: `[of VARIABLE] [in GROUP]`. A name may be in double quotes,
/// and `in each group` stands for all groups. Names match without regard to case.
struct ChannelScope {
    /// Empty for every variable.
    std::string variable;
    /// Empty unless one group is named.
    std::string group;
    bool inEachGroup = false;

    /// Takes the scope off the end of a text such as `p99 of WVHT in North`, and leaves the first word. Throws
    /// std::invalid_argument.
    static ChannelScope takeFrom(std::string_view& text);
    /// Reads `WVHT`, `WVHT in North` or `in North`. Throws std::invalid_argument.
    static ChannelScope parse(std::string_view text);

    bool empty() const { return variable.empty() && !namesGroups(); }
    bool namesGroups() const { return inEachGroup || !group.empty(); }
    bool hasVariable(std::string_view name) const;
    /// Without a group, it has the whole fleet alone.
    bool has(const ChannelName& channel) const;
    /// The same, but without a group it has every group too.
    bool covers(const ChannelName& channel) const;
    /// Whether there can be a channel that both have.
    bool overlaps(const ChannelScope& other) const;
    /// As takeFrom() reads it, with a space in front unless it is empty.
    std::string text() const;
};

/// Takes a name off the start of the text: one in double quotes, or else all before the first `stop` or the end.
std::string takeName(std::string_view& text, std::string_view stop);
/// The position of the first of these characters that is not within double quotes, or npos.
std::size_t findOutsideQuotes(std::string_view text, std::string_view characters);
/// The name as takeName() reads it.
std::string writtenName(const std::string& name);

} // namespace tidemark
