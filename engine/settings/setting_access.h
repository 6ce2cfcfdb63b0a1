#pragma once

#include "engine/settings/settings_table.h"

// Makes the SettingAccess for each kind of member. `member` returns a reference into the SettingValues it is given.

namespace tidemark {

/// For a member that is read with `parse` and written with `print`. An empty optional has no text.
template <class Member, class Parse, class Print>
SettingAccess valueAccess(Member member, Parse parse, Print print)
{
    return {[=](SettingValues& values, std::string_view text) { member(values) = parse(text); },
            [=](const SettingValues& values) {
                std::vector<std::string> texts;
                const auto& value = member(values);
                if constexpr (requires { value.has_value(); }) {
                    if (value) {
                        texts.emplace_back(std::invoke(print, *value));
                    }
                } else {
                    texts.emplace_back(std::invoke(print, value));
                }
                return texts;
            }};
}

template <class Member>
SettingAccess switchAccess(Member member)
{
    return valueAccess(
        member, [](std::string_view text) { return text == "true"; }, [](bool on) { return on ? "true" : "false"; });
}

template <class Member>
SettingAccess textAccess(Member member)
{
    return valueAccess(member, std::identity(), std::identity());
}

template <class Member, class Parse>
SettingAccess numberAccess(Member member, Parse parse)
{
    return valueAccess(member, parse, [](auto number) { return std::to_string(number); });
}

template <class Member>
SettingAccess durationAccess(Member member)
{
    return valueAccess(member, parseDuration, formatDuration);
}

/// For a list of texts that are kept as the user wrote them.
template <class Member>
SettingAccess listAccess(Member member)
{
    return {[=](SettingValues& values, std::string_view text) { member(values).emplace_back(text); },
            [=](const SettingValues& values) { return member(values); }};
}

} // namespace tidemark
