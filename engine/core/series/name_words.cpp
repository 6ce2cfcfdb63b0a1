#include "engine/core/series/name_words.h"

#include <algorithm>
#include <cctype>

namespace tidemark {

std::vector<std::string> wordsOf(std::string_view name)
{
    std::vector<std::string> words;
    unsigned char before = ' ';
    const auto isLetter = [](unsigned char c) { return c >= 0x80 || std::isalnum(c) != 0; };
    for (const unsigned char c : name.substr(0, maxNameBytes)) {
        if (isLetter(c)) {
            if (!isLetter(before) || (std::islower(before) != 0 && std::isupper(c) != 0)) {
                words.emplace_back();
            }
            words.back() += static_cast<char>(std::tolower(c));
        }
        before = c;
    }
    return words;
}

bool hasWord(std::string_view name, std::initializer_list<std::string_view> anyOf)
{
    return std::ranges::any_of(wordsOf(name),
                               [&](std::string_view word) { return std::ranges::count(anyOf, word) > 0; });
}

bool hasOnlyWords(std::string_view name, std::initializer_list<std::string_view> main,
                  std::initializer_list<std::string_view> minor)
{
    return hasWord(name, main) && std::ranges::all_of(wordsOf(name), [&](std::string_view word) {
               return std::ranges::count(main, word) + std::ranges::count(minor, word) > 0;
           });
}

bool namesADirection(std::string_view name)
{
    return hasWord(name, {"wdir", "mwd", "gdr", "direction", "heading", "winddir", "winddirection"}) ||
           (hasWord(name, {"dir"}) && hasWord(name, {"wind", "wave", "swell", "current"}));
}

} // namespace tidemark
