#include "engine/core/terminal_text.h"

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

namespace tidemark {
namespace {

namespace utf = boost::locale::utf;

bool isDeleteOrC1(utf::code_point code)
{
    return code >= 0x7f && code <= 0x9f;
}

/// Calls `visit` with each character's code and bytes. A byte that starts no valid character comes alone, as
/// utf::illegal.
template <class Visit>
void forEachCharacter(std::string_view text, const Visit& visit)
{
    while (!text.empty()) {
        const char* end = text.begin();
        const utf::code_point code = utf::utf_traits<char>::decode(end, text.end());
        const bool valid = code != utf::illegal && code != utf::incomplete;
        const std::string_view bytes = text.substr(0, valid ? end - text.begin() : 1);
        visit(valid ? code : utf::illegal, bytes);
        text.remove_prefix(bytes.size());
    }
}

} // namespace

std::string escapeControls(std::string_view text, std::string_view kept)
{
    std::string shown;
    forEachCharacter(text, [&](utf::code_point code, std::string_view bytes) {
        const bool isControl = code < ' ' || isDeleteOrC1(code) || code == utf::illegal;
        if (!isControl || kept.find(bytes) != std::string_view::npos) {
            shown += bytes;
        } else if (bytes.size() == 1) {
            shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
        } else {
            shown += fmt::format("\\u{:04x}", code);
        }
    });
    return shown;
}

std::string escapeControlsInJson(std::string_view json)
{
    std::string escaped;
    forEachCharacter(json, [&](utf::code_point code, std::string_view bytes) {
        if (isDeleteOrC1(code)) {
            escaped += fmt::format("\\u{:04x}", code);
        } else {
            escaped += bytes;
        }
    });
    return escaped;
}

} // namespace tidemark
