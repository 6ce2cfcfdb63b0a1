#include "engine/net/url.h"

#include "engine/core/text.h"

#include <QByteArray>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace tidemark {
namespace {

constexpr const char* passwordAdvice = "a password in a URL would show in lists of processes; put it in "
                                       "TIDEMARK_PASSWORD, or name its place with password-file= or password-env=";

std::string decoded(std::string_view text)
{
    return QByteArray::fromPercentEncoding(QByteArrayView(text).toByteArray()).toStdString();
}

std::string encoded(const std::string& text, const char* kept)
{
    return QByteArray::fromStdString(text).toPercentEncoding(kept).toStdString();
}

/// Removes and returns what follows the first separator.
std::string_view cutTail(std::string_view& text, char separator)
{
    const std::size_t at = std::min(text.find(separator), text.size());
    const std::string_view tail = text.substr(std::min(at + 1, text.size()));
    text = text.substr(0, at);
    return tail;
}

std::optional<std::int64_t> wholeNumber(std::string_view text)
{
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

/// Splits HOST:PORT. Either part may be empty.
std::pair<std::string_view, std::string_view> splitHost(std::string_view text)
{
    if (wholeNumber(text)) {
        return {{}, text};
    }
    if (text.starts_with('[')) {
        const std::string_view rest = cutTail(text, ']');
        return {text.substr(1), rest.substr(rest.starts_with(':') ? 1 : 0)};
    }
    const std::string_view port = cutTail(text, ':');
    return {text, port};
}

} // namespace

std::string Endpoint::text() const
{
    return (host.find(':') == std::string::npos ? host : '[' + host + ']') + ':' + std::to_string(port);
}

std::string Url::schemeOf(std::string_view text)
{
    const std::size_t end = text.find("://");
    return end == std::string_view::npos
               ? std::string()
               : QByteArrayView(text.substr(0, end)).toByteArray().trimmed().toLower().toStdString();
}

Url Url::parse(std::string_view text)
{
    Url url;
    url.scheme = schemeOf(text);
    if (url.scheme.empty()) {
        throw UsageError("a URL starts like tcp://");
    }
    text = trimmed(text.substr(text.find("://") + 3));
    const std::string_view settings = cutTail(text, url.isHttp() ? '#' : '?');
    std::string_view authority = text.substr(0, text.find_first_of("/?"));
    url.path = url.isHttp() ? std::string(text.substr(authority.size())) : decoded(text.substr(authority.size()));
    if (const std::size_t at = authority.rfind('@'); at != std::string_view::npos) {
        if (authority.find(':') < at) {
            throw UsageError(url.scheme + ": " + passwordAdvice);
        }
        url.user = decoded(authority.substr(0, at));
        authority.remove_prefix(at + 1);
    }
    const std::string_view shown = text.substr(0, text.find('?'));
    if (shown.find("#password=") != std::string_view::npos || shown.find("&password=") != std::string_view::npos) {
        throw UsageError(url.scheme + ": " + passwordAdvice);
    }
    url.hosts = authority;
    for (const std::string& host : splitList(authority)) {
        const std::string_view port = splitHost(host).second;
        if (const std::int64_t number = port.empty() ? 0 : wholeNumber(port).value_or(-1);
            number < 0 || number > UINT16_MAX) {
            throw UsageError(url.scheme + ": the port is not a number up to 65535 (an IPv6 address goes in brackets)");
        }
    }
    for (const std::string& item : splitList(settings, '&')) {
        std::string_view name = item;
        const std::string_view value = cutTail(name, '=');
        if (sameName(name, "password") || name.ends_with(".password")) {
            url.refuse(passwordAdvice);
        }
        url.settings.emplace_back(name, decoded(value));
    }
    return url;
}

std::string Url::titleOf(std::string_view text)
{
    try {
        return parse(text).title();
    } catch (const UsageError&) {
        return schemeOf(text) + "://";
    }
}

std::string Url::text() const
{
    std::string text = scheme + "://" + (user.empty() ? "" : encoded(user, "") + '@') + hosts +
                       (isHttp() ? path : encoded(path, "/+#$:@,="));
    for (const Setting& each : settings) {
        text += &each != settings.data() ? '&' : (isHttp() ? '#' : '?');
        text += each.first + '=' + encoded(each.second, "/:,@+");
    }
    return text;
}

std::string Url::title() const
{
    return scheme + "://" + hosts + (isHttp() ? path.substr(0, path.find('?')) : path);
}

std::vector<Endpoint> Url::endpoints(std::optional<std::uint16_t> defaultPort) const
{
    std::vector<std::string> items = splitList(hosts);
    items.resize(std::max<std::size_t>(items.size(), 1));
    std::vector<Endpoint> all;
    for (const std::string& item : items) {
        const auto [host, port] = splitHost(item);
        if (port.empty() && !defaultPort) {
            refuse(fmt::format("give a port, as in {}://127.0.0.1:9000", scheme));
        }
        all.push_back({host.empty() ? "127.0.0.1" : std::string(host),
                       static_cast<std::uint16_t>(wholeNumber(port).value_or(defaultPort.value_or(0)))});
    }
    return all;
}

Endpoint Url::endpoint(std::optional<std::uint16_t> defaultPort) const
{
    const std::vector<Endpoint> all = endpoints(defaultPort);
    if (all.size() > 1) {
        refuse("give one host");
    }
    return all.front();
}

void Url::allowOnly(const std::vector<std::string_view>& names) const
{
    std::vector<std::string_view> known = names;
    if (std::erase(known, "user") == 0 && !user.empty()) {
        refuse("it takes no user");
    }
    if (std::erase(known, "path") == 0 && path.size() > 1) {
        refuse("it takes no path");
    }
    for (const auto& [name, value] : settings) {
        if (std::ranges::count(known, name) == 0) {
            refuse(fmt::format("there is no setting {}; it takes {}", inQuotes(name),
                               known.empty() ? "none" : fmt::format("{}", fmt::join(known, ", "))));
        }
        if (value.empty()) {
            refuse(name + "= has no value");
        }
    }
}

std::string Url::setting(std::string_view name) const
{
    if (std::ranges::count(settings, name, &Setting::first) > 1) {
        refuse(fmt::format("{}= is given twice", name));
    }
    const auto found = std::ranges::find(settings, name, &Setting::first);
    return found == settings.end() ? std::string() : found->second;
}

std::vector<std::string> Url::list(std::string_view name) const
{
    std::vector<std::string> items;
    for (const Setting& each : settings) {
        if (each.first == name) {
            std::ranges::move(splitList(each.second), std::back_inserter(items));
        }
    }
    return items;
}

std::int64_t Url::number(std::string_view name, std::int64_t fallback, std::int64_t least, std::int64_t most) const
{
    const std::string text = setting(name);
    const std::optional<std::int64_t> value = text.empty() ? fallback : wholeNumber(text);
    if (!value || *value < least || *value > most) {
        refuse(fmt::format("{}: {} is not a whole number from {} to {}", name, inQuotes(text), least, most));
    }
    return *value;
}

Duration Url::duration(std::string_view name, Duration fallback) const
{
    const std::string text = setting(name);
    try {
        return text.empty() ? fallback : parseDuration(text);
    } catch (const std::invalid_argument& error) {
        refuse(fmt::format("{}: {}", name, error.what()));
    }
}

std::size_t Url::choice(std::string_view name, const std::vector<std::string_view>& choices) const
{
    const std::string text = setting(name);
    const auto found =
        std::ranges::find_if(choices, [&](std::string_view each) { return text.empty() || sameName(each, text); });
    if (found == choices.end()) {
        refuse(fmt::format("{}: {} is not one of {}", name, inQuotes(text), fmt::join(choices, ", ")));
    }
    return found - choices.begin();
}

void Url::refuse(const std::string& cause) const
{
    throw UsageError(title() + ": " + cause);
}

} // namespace tidemark
