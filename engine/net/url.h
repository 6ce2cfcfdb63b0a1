#pragma once

#include "engine/core/time.h"
#include "engine/core/usage_error.h"

#include <cstdint>
#include <vector>

namespace tidemark {

struct Endpoint {
    std::string host;
    std::uint16_t port = 0;

    /// "127.0.0.1:9000" or "[::1]:9000".
    std::string text() const;
};

/// scheme://user@hosts/path?name=value&name=value
///
/// QUrl cannot parse these, because # is part of an MQTT topic and Kafka has several hosts. In an HTTP URL the query
/// belongs to the server, so the settings follow a #. Errors are thrown as UsageError, and their messages quote nothing
/// that could be a misplaced password.
struct Url {
    using Setting = std::pair<std::string, std::string>;

    std::string scheme;
    std::string user;
    std::string hosts;
    /// Includes the first slash. An HTTP path stays percent-encoded, and includes the query.
    std::string path;
    std::vector<Setting> settings;

    static Url parse(std::string_view text);
    /// Returns the scheme in lower case, or an empty string if the text is not a URL.
    static std::string schemeOf(std::string_view text);
    /// Like title(), but returns only the scheme if the rest cannot be parsed.
    static std::string titleOf(std::string_view text);

    std::string text() const;
    /// The URL without its user, query and settings, for messages and recordings.
    std::string title() const;
    bool isHttp() const { return scheme == "http" || scheme == "https"; }

    /// A missing host means 127.0.0.1.
    std::vector<Endpoint> endpoints(std::optional<std::uint16_t> defaultPort) const;
    Endpoint endpoint(std::optional<std::uint16_t> defaultPort = std::nullopt) const;

    /// Refuses any other setting, and a user or a path unless "user" or "path" is among the names.
    void allowOnly(const std::vector<std::string_view>& names) const;
    /// Returns an empty string if the setting is absent.
    std::string setting(std::string_view name) const;
    /// Returns the comma-separated items of all settings with this name.
    std::vector<std::string> list(std::string_view name) const;
    std::int64_t number(std::string_view name, std::int64_t fallback, std::int64_t least, std::int64_t most) const;
    Duration duration(std::string_view name, Duration fallback) const;
    /// Returns the position of the setting's value among the choices, or 0 if the setting is absent.
    std::size_t choice(std::string_view name, const std::vector<std::string_view>& choices) const;

    [[noreturn]] void refuse(const std::string& cause) const;
};

} // namespace tidemark
