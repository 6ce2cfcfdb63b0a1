#pragma once

#include "engine/net/url.h"

namespace tidemark {

/// The lines of a small file of settings or secrets. Throws InputError, which repeats none of them.
std::vector<std::string> readSmallFile(const std::string& path);

/// From the place that password-file= or password-env= names or, if the URL has a user, from TIDEMARK_PASSWORD.
/// Throws InputError.
std::optional<std::string> passwordFor(const Url& url);

/// The settings ca=, cert= and key=. With no ca=, the system's authorities are trusted.
struct TlsFiles {
    /// Throws UsageError, and InputError for a file that cannot be read.
    TlsFiles(const Url& url, bool secure);

    std::string authority;
    std::string certificate;
    std::string key;
};

} // namespace tidemark
