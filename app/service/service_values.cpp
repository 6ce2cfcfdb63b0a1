#include "app/service/service_values.h"

#include "engine/core/text.h"
#include "engine/settings/value_text.h"

#include <QRegularExpression>

namespace tidemark {

KeepLimit parseKeepLimit(std::string_view text)
{
    const auto parsed = [](const auto& parse, const std::string& item) -> std::optional<decltype(parse(item))> {
        try {
            return parse(item);
        } catch (const std::invalid_argument&) {
            return std::nullopt;
        }
    };
    KeepLimit limit;
    for (const std::string& item : splitList(text)) {
        const std::optional<Duration> age = parsed(parseDuration, item);
        const std::optional<std::size_t> bytes = age ? std::nullopt : parsed(parseBytes, item);
        if ((!age && !bytes) || (age && limit.age) || (bytes && limit.bytes)) {
            limit = {};
            break;
        }
        limit = {age ? age : limit.age, bytes ? bytes : limit.bytes};
    }
    if (limit == KeepLimit()) {
        throw std::invalid_argument(inQuotes(text) + " is not a time such as 30d, a size such as 100G, or one of each");
    }
    return limit;
}

Endpoint parseListeningAddress(std::string_view text)
{
    static const QRegularExpression form(R"(^(?:(?:([A-Za-z0-9.-]*)|\[([0-9A-Fa-f:.]+)\]):)?([0-9]{1,5})\z)");
    const QRegularExpressionMatch parts = form.match(QString::fromUtf8(trimmed(text)));
    bool isPort = false;
    const std::uint16_t port = parts.captured(3).toUShort(&isPort);
    if (!isPort) {
        throw std::invalid_argument(inQuotes(text) + " is not a port such as 9464, or an address such as 0.0.0.0:9464");
    }
    const std::string host = (parts.captured(1) + parts.captured(2)).toStdString();
    return {host.empty() ? "127.0.0.1" : host, port};
}

} // namespace tidemark
