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
/// QUrl does not serve: # belongs to an MQTT topic, and Kafka has several hosts. In an HTTP URL the query is the
/// server's, so the settings follow a #. All that throws here throws UsageError, and repeats nothing that could be a
/// misplaced password.
struct Url {
    using Setting = std::pair<std::string, std::string>;

    std::string scheme;
    std::string user;
    std::string hosts;
    /// With its first slash. That of HTTP stays encoded, and includes the query.
    std::string path;
    std::vector<Setting> settings;

    static Url parse(std::string_view text);
    /// In lower case; empty if the text is no URL.
    static std::string schemeOf(std::string_view text);
    /// Of any text that has a scheme, however wrong the rest is.
    static std::string titleOf(std::string_view text);

    std::string text() const;
    /// Without user, query and settings, for messages and recordings.
    std::string title() const;
    bool isHttp() const { return scheme == "http" || scheme == "https"; }

    /// With no host, or a port alone, it is on loopback.
    std::vector<Endpoint> endpoints(std::optional<std::uint16_t> usualPort) const;
    Endpoint endpoint(std::optional<std::uint16_t> usualPort = std::nullopt) const;

    /// Refuses any other setting, and a user or a path unless "user" or "path" is among the names.
    void allowOnly(const std::vector<std::string_view>& names) const;
    /// Empty if it is not set.
    std::string setting(std::string_view name) const;
    /// The items of all settings of this name.
    std::vector<std::string> list(std::string_view name) const;
    std::int64_t number(std::string_view name, std::int64_t usual, std::int64_t least, std::int64_t most) const;
    Duration duration(std::string_view name, Duration usual) const;
    /// The position of its value among the choices; 0 if it is not set.
    std::size_t choice(std::string_view name, const std::vector<std::string_view>& choices) const;

    [[noreturn]] void refuse(const std::string& cause) const;
};

} // namespace tidemark
