#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace tidemark {

inline constexpr std::size_t maxNameBytes = 256;

/// The words of a name in lower case: "siteID" and "Site id" both have "site" and "id".
std::vector<std::string> wordsOf(std::string_view name);
bool hasWord(std::string_view name, std::initializer_list<std::string_view> anyOf);
/// Whether the name has one of the `main` words, and no words but those and the `minor` ones.
bool hasOnlyWords(std::string_view name, std::initializer_list<std::string_view> main,
                  std::initializer_list<std::string_view> minor);
/// Whether a variable of this name is a compass direction: NDBC's names, and any that says so.
bool namesADirection(std::string_view name);

} // namespace tidemark
