#pragma once

#include <string>
#include <string_view>

namespace tidemark {

/// The message of a server's error document, in quotes and safe to print. Empty if the text is no such document.
std::string quoteErrorMessage(std::string_view json);

} // namespace tidemark
