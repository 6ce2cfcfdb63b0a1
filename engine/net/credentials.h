#pragma once

#include "engine/net/url.h"

namespace tidemark {

/// Returns the lines of a small file of settings or secrets. Throws InputError, whose message quotes no line.
std::vector<std::string> readSmallFile(const std::string& path);

/// Reads the password from where password-file= or password-env= says. Without either, a URL that has a user takes it
/// from TIDEMARK_PASSWORD. Throws InputError.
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
