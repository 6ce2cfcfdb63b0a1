#include "ui/models/link_kinds.h"

#include "engine/net/serial_port.h"
#include "engine/settings/settings_table.h"
#include "engine/sources/presets.h"

#include <QObject>

#include <algorithm>

namespace tidemark {
namespace {

QString tr(const char* text)
{
    return QObject::tr(text);
}

QStringList serialPorts()
{
    QStringList devices;
    for (const PortName& port : listSerialPorts()) {
        devices << QString::fromStdString(port.device);
    }
    return devices;
}

/// Returns the part of a URL that follows the question mark.
QString settingsText(std::vector<Url::Setting> settings)
{
    const Url url{"x", {}, {}, {}, std::move(settings)};
    return QString::fromStdString(url.text()).section('?', 1);
}

std::string urlOf(const LinkKind& kind, const LinkKind::Values& values)
{
    const auto text = [&](const std::string& key) { return values.value(key).trimmed().toStdString(); };
    const std::string scheme = text("scheme").empty() ? kind.schemes.front() : text("scheme");
    // The user may have pasted a whole URL into the field. Url::parse refuses one that contains a password.
    const std::string start = text("address") + text("hosts");
    Url url = Url::parse(Url::schemeOf(start).empty() ? scheme + "://" + start : start);
    if (std::ranges::count(kind.schemes, url.scheme) == 0) {
        throw UsageError("This is a form for " + kind.schemes.front() + "://; choose another kind.");
    }
    if (text("user").find(':') != std::string::npos) {
        throw UsageError("Give the user's name alone, and keep the password in a file.");
    }
    for (const LinkField& field : kind.fields) {
        const std::string value = text(field.key);
        if (value.empty() || QStringList{"scheme", "address", "hosts", "every"}.contains(field.key.c_str())) {
            continue;
        }
        if (field.key == "user") {
            url.user = value;
        } else if (field.key == "path") {
            url.path = url.scheme != "serial" ? '/' + value : (value.starts_with('/') ? value : "/dev/" + value);
        } else if (field.key == "more") {
            std::ranges::move(Url::parse("x://?" + value).settings, std::back_inserter(url.settings));
        } else {
            url.settings.emplace_back(field.key, value);
        }
    }
    return url.text();
}

} // namespace

std::optional<LinkKind::Values> LinkKind::valuesOf(const SourceSpec& spec) const
{
    if (spec.inputs.size() != 1) {
        return std::nullopt;
    }
    const std::string& input = spec.inputs.front();
    Values values = {{"every", spec.every ? QString::fromStdString(formatDuration(*spec.every)) : ""}};
    if (schemes.empty()) {
        values["mirror"] = QString::fromStdString(input).section("?url=", 1);
        return isPreset(input) ? std::optional(values) : std::nullopt;
    }
    if (std::ranges::count(schemes, Url::schemeOf(input)) == 0) {
        return std::nullopt;
    }
    Url url;
    try {
        url = Url::parse(input);
        if (url.scheme == "serial") {
            url.path = '/' + SerialSettings(url).device;
        }
    } catch (const UsageError&) {
        return std::nullopt;
    }
    values.insert({{"scheme", url.scheme.c_str()},
                   {"hosts", url.hosts.c_str()},
                   {"user", url.user.c_str()},
                   {"path", QString::fromStdString(url.path).mid(1)},
                   {"address", QString::fromStdString(url.scheme + "://" + url.hosts + url.path)}});
    std::vector<Url::Setting> others;
    for (const auto& [name, value] : url.settings) {
        if (std::ranges::count(fields, name, &LinkField::key) > 0 && !values.contains(name)) {
            values[name] = QString::fromStdString(value);
        } else {
            others.emplace_back(name, value);
        }
    }
    values["more"] = settingsText(others);
    return values;
}

void LinkKind::store(const Values& values, SourceSpec& spec) const
{
    const std::string every = values.value("every").trimmed().toStdString();
    const std::string mirror = values.value("mirror").trimmed().toStdString();
    spec.inputs = {schemes.empty() ? std::string(noaaInput) + (mirror.empty() ? "" : "?url=" + mirror)
                                   : urlOf(*this, values)};
    spec.every = every.empty() ? std::nullopt : std::optional(parseDuration(every));
}

std::vector<LinkKind> linkKinds()
{
    const DialogField& every = settingNamed("every").field;
    const LinkField allow{"allow", tr("Allow"), tr("anyone who can reach it, or such as 10.0.0.0/8")};
    const LinkField user{"user", tr("User"), tr("none")};
    const LinkField password{"password-file", tr("Password file"), tr("none: TIDEMARK_PASSWORD is used")};
    const auto more = [](const char* hint) { return LinkField{"more", tr("More"), hint}; };
    const QString loopback = tr("127.0.0.1 is this machine alone; 0.0.0.0 lets others in.");
    return {
        {tr("UDP"),
         {"udp"},
         loopback + tr(" A multicast address joins that group."),
         {{"hosts", tr("Listen on"), tr("address:port"), "127.0.0.1:9000"},
          allow,
          {"interface", tr("Interface"), tr("for multicast: all")}}},
        {tr("TCP: connect"),
         {"tcp"},
         tr("Reads what a server sends, and reconnects by itself."),
         {{"hosts", tr("Server"), tr("host:port"), "127.0.0.1:9000"}}},
        {tr("TCP: listen"),
         {"tcp-listen"},
         loopback,
         {{"hosts", tr("Listen on"), tr("address:port"), "127.0.0.1:9000"},
          allow,
          {"clients", tr("Most clients"), "256"}}},
        {tr("Shared memory"),
         {"shm"},
         tr("A producer on this machine writes to it with tidemark_shm.h."),
         {{"hosts", tr("Name"), {}, "buoys"}}},
        {tr("Serial port"),
         {"serial"},
         tr("A port that is unplugged is waited for."),
         {{"path", tr("Port"), tr("such as /dev/ttyUSB0"), {}, serialPorts},
          {"baud",
           tr("Baud"),
           {},
           "115200",
           [] { return QStringList{"9600", "19200", "38400", "57600", "115200", "230400", "460800", "921600"}; }},
          more("bits=8&parity=none&stop=1&flow=none")}},
        {tr("HTTP"),
         {"https", "http"},
         tr("Polls a document in any format, and applies its new rows."),
         {{"address", tr("URL"), "https://host/path"},
          {"every", every.label, every.hint, "10m"},
          user,
          password,
          more("timeout=30s&ca=FILE&cert=FILE&key=FILE")}},
        {tr("NOAA's latest buoy reports"),
         {},
         tr("Polls ndbc.noaa.gov, and withdraws stations after 6 h of silence unless an expiry is set."),
         {{"every", every.label, "10m"}, {"mirror", tr("Mirror"), tr("none")}}},
        {tr("MQTT"),
         {"mqtt", "mqtts"},
         tr("What + and # match in a topic is the station. mqtts is TLS."),
         {{"scheme", tr("Protocol"), {}, "mqtt", [] { return QStringList{"mqtt", "mqtts"}; }},
          {"hosts", tr("Broker"), tr("host or host:port"), "127.0.0.1"},
          {"path", tr("Topic"), tr("such as buoys/+/temperature")},
          user,
          password,
          more("qos=1&client=ID&ca=FILE&cert=FILE&key=FILE")}},
        {tr("Kafka"),
         {"kafka"},
         tr("A message's key is its station, unless the message names one."),
         {{"hosts", tr("Brokers"), tr("host:port, with commas between"), "127.0.0.1:9092"},
          {"path", tr("Topic")},
          {"offset",
           tr("Start at"),
           tr("start, end, an offset, or -N for the last N"),
           {},
           [] { return QStringList{"start", "end"}; }},
          {"group", tr("Group"), tr("none: read all partitions")},
          {"config", tr("Settings file"), tr("none; for TLS and SASL")},
          user,
          more("password-file=FILE")}},
    };
}

} // namespace tidemark
