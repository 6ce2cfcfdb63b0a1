#include "ui/models/workspace/workspace_json.h"

#include "engine/core/text.h"
#include "engine/settings/settings_table.h"
#include "engine/settings/value_text.h"
#include "ui/models/display_text.h"
#include "ui/models/station_selection.h"
#include "ui/models/workspace/channels_json.h"
#include "ui/models/workspace/json_fields.h"

#include <QCryptographicHash>
#include <QJsonArray>
#include <QJsonDocument>
#include <QStringDecoder>

#include <fmt/format.h>

namespace tidemark {
namespace {

using Texts = std::vector<std::string>;

constexpr const char* formatName = "tidemark-workspace";
constexpr qsizetype checksumBytes = 4;

QJsonArray arrayOf(const Texts& texts)
{
    return QJsonArray::fromStringList(toQt(texts));
}

/// Leaves the key out if there is no value.
template <class Value, class Format>
void putText(QJsonObject& object, const char* key, const std::optional<Value>& value, Format format)
{
    if (value) {
        object[key] = QString::fromStdString(format(*value));
    }
}

void putIf(bool wanted, QJsonObject& object, const QString& key, const QJsonValue& value)
{
    if (wanted) {
        object[key] = value;
    }
}

/// Returns the settings of a source, or else those of the engine, in the order in which their keys are read.
std::vector<const Setting*> settingsByKey(bool ofSource)
{
    // The message about an unknown key lists the known ones in this order. A key that is not named here comes last.
    static const Texts order =
        splitList("speed,from,to,every,follow,strict,backend,quantiles,expire,deadline,batch,"
                  "threads,resident,device,gpu-memory,gpu-timeout,memory,forecast,station-forecast,"
                  "checks,check,alert,flags");
    std::vector<const Setting*> settings;
    for (const Setting& setting : settingsTable()) {
        if (setting.isOfSource() == ofSource) {
            settings.push_back(&setting);
        }
    }
    std::ranges::stable_sort(settings, {}, [](const Setting* setting) {
        return setting->section < SettingSection::Input ? order.begin() : std::ranges::find(order, setting->name);
    });
    return settings;
}

bool isList(const Setting& setting)
{
    return setting.type == SettingType::Repeated || setting.type == SettingType::Columns;
}

QJsonObject settingsObject(const SettingValues& values, bool ofSource)
{
    QJsonObject object;
    for (const Setting* const setting : settingsByKey(ofSource)) {
        if (setting->hasDefault(values) && !setting->alwaysSaved) {
            continue;
        }
        const QString key = QString::fromUtf8(setting->name);
        const Texts texts = setting->access.print(values);
        // Version 1 of the format has a lone station column as a text.
        if (isList(*setting) && (setting->name != "station" || texts.size() != 1)) {
            object[key] = arrayOf(texts);
        } else if (setting->isSwitch()) {
            object[key] = texts.front() == "true";
        } else {
            object[key] = QString::fromStdString(texts.front());
        }
    }
    return object;
}

/// Reads the remaining keys of the object, and refuses any that is not a setting.
SettingValues readSettings(JsonFields& fields, bool ofSource)
{
    SettingValues values;
    for (const Setting* const setting : settingsByKey(ofSource)) {
        const QString key = QString::fromUtf8(setting->name);
        const auto parse = [&](const std::string& text) { setting->access.parse(values, text); };
        if (isList(*setting)) {
            fields.texts(key, [&](const Texts& texts) { setting->restore(values, texts); });
        } else if (setting->type == SettingType::CommaList) {
            fields.texts(key, [&](const Texts& texts) { parse(fmt::format("{}", fmt::join(texts, ","))); });
        } else if (!setting->isSwitch()) {
            fields.text(key, parse);
        } else if (const std::optional<bool> on = fields.flag(key)) {
            parse(*on ? "true" : "false");
        }
    }
    fields.finish();
    return values;
}

QJsonObject objectOf(const SourceSpec& source)
{
    SettingValues values;
    values.source = source;
    QJsonObject object = settingsObject(values, true);
    object["inputs"] = arrayOf(source.inputs);
    return object;
}

SourceSpec readSource(const QJsonValue& value, const QString& where)
{
    JsonFields fields(value, where);
    Texts inputs;
    fields.texts("inputs", [&](const Texts& texts) { inputs = texts; });
    SourceSpec source = readSettings(fields, true).source;
    source.inputs = inputs;
    if (source.inputs.empty() || std::ranges::count(source.inputs, "") > 0) {
        throw std::invalid_argument(where.toStdString() + "inputs: it must name files, folders or URLs");
    }
    if (source.from && source.to && *source.from > *source.to) {
        throw std::invalid_argument(where.toStdString() + R"("from" is after "to")");
    }
    return source;
}

/// Qt does not validate the saved state of its docks, so a workspace adds a checksum.
QByteArray withChecksum(const QByteArray& state)
{
    return state + QCryptographicHash::hash(state, QCryptographicHash::Sha1).first(checksumBytes);
}

QJsonObject objectOf(const WorkspaceView& view)
{
    QJsonObject object;
    putText(object, "theme", view.theme, [](Theme theme) { return theme == Theme::Dark ? "dark" : "light"; });
    putText(object, "time", view.localTime, [](bool local) { return local ? "local" : "utc"; });
    putText(object, "size", view.size, [](QSize size) { return fmt::format("{}x{}", size.width(), size.height()); });
    putIf(view.stations.has_value(), object, "stations", arrayOf(view.stations.value_or(Texts())));
    putIf(view.channel != ChannelName(), object, "channel", channelToJson(view.channel));
    putIf(!view.sideBySide.empty(), object, "side-by-side", channelsToJson(view.sideBySide));
    putIf(!view.front.isEmpty(), object, "front", QJsonArray::fromStringList(view.front));
    putIf(!view.closed.isEmpty(), object, "closed", QJsonArray::fromStringList(view.closed));
    putIf(!view.docks.isEmpty(), object, "docks", QString::fromLatin1(withChecksum(view.docks).toBase64()));
    return object;
}

/// Returns whether the text is `second`. Throws unless it is one of the two words.
bool isSecond(const std::string& text, const std::string& first, const std::string& second)
{
    if (!sameName(text, first) && !sameName(text, second)) {
        throw std::invalid_argument(inQuotes(text) + " is not " + first + " or " + second);
    }
    return sameName(text, second);
}

QSize parseSize(const std::string& text)
{
    constexpr int largest = 16'384;
    const QStringList parts = QString::fromStdString(text).split('x');
    const QSize size(parts.front().toInt(), parts.back().toInt());
    if (parts.size() != 2 || size.isEmpty() || size.boundedTo({largest, largest}) != size) {
        throw std::invalid_argument(inQuotes(text) + " is not a size such as 1340x700");
    }
    return size;
}

void readView(JsonFields fields, WorkspaceView& view)
{
    using Text = const std::string&;
    fields.text("theme", [&](Text text) { view.theme = isSecond(text, "light", "dark") ? Theme::Dark : Theme::Light; });
    fields.text("time", [&](Text text) { view.localTime = isSecond(text, "utc", "local"); });
    fields.text("size", [&](Text text) { view.size = parseSize(text); });
    fields.texts("stations", [&](const Texts& texts) {
        if (texts.size() > StationSelection::mostChosen) {
            throw std::invalid_argument(fmt::format("at most {} can be selected", StationSelection::mostChosen));
        }
        view.stations = texts;
    });
    fields.read("channel", [&](const QJsonValue& value) { view.channel = channelFromJson(value); });
    fields.read("side-by-side", [&](const QJsonValue& value) { view.sideBySide = channelsFromJson(value); });
    fields.texts("front", [&](const Texts& texts) { view.front = toQt(texts); });
    fields.texts("closed", [&](const Texts& texts) { view.closed = toQt(texts); });
    fields.text("docks", [&](Text text) {
        const QByteArray decoded = QByteArray::fromBase64(QByteArray::fromStdString(text));
        view.docks = decoded.left(decoded.size() - checksumBytes);
        if (withChecksum(view.docks) != decoded) {
            throw std::invalid_argument("it is damaged; without this key the panels take their usual places");
        }
    });
    fields.finish();
}

QJsonObject parsed(const QByteArray& bytes)
{
    QStringDecoder decode(QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8));
    const QByteArray json = QString(decode(bytes)).toUtf8();
    if (decode.hasError()) {
        throw std::invalid_argument("it is not text in UTF-8");
    }
    if (json.trimmed().isEmpty()) {
        throw std::invalid_argument("it is empty");
    }
    QJsonParseError error{};
    const QJsonDocument document = QJsonDocument::fromJson(json, &error);
    if (document.isNull()) {
        const qsizetype line = json.first(std::clamp<qsizetype>(error.offset - 1, 0, json.size())).count('\n') + 1;
        throw std::invalid_argument(
            fmt::format("line {}: it is not JSON: {}", line, error.errorString().toStdString()));
    }
    return document.object();
}

} // namespace

QByteArray toJson(const Workspace& workspace)
{
    QJsonArray sources;
    for (const SourceSpec& source : workspace.sources) {
        sources.append(objectOf(source));
    }
    QJsonObject object{{"format", formatName},
                       {"version", workspaceVersion},
                       {"sources", sources},
                       {"settings", settingsObject({workspace, {}}, false)},
                       {"view", objectOf(workspace.view)}};
    putIf(!workspace.groups.empty(), object, "groups", groupsToJson(workspace.groups));
    return QJsonDocument(object).toJson();
}

Workspace workspaceFromJson(const QByteArray& json)
{
    JsonFields fields(parsed(json), {});
    bool named = false;
    std::size_t version = 0;
    fields.text("format", [&](const std::string& text) { named = text == formatName; });
    fields.text("version", [&](const std::string& text) { version = parseCount(text); });
    if (!named || version == 0) {
        throw std::invalid_argument(fmt::format(R"(a workspace has "format": "{}" and a "version")", formatName));
    }
    if (version > workspaceVersion) {
        throw std::invalid_argument(
            fmt::format("it is of version {}, and this Tidemark reads up to version {}; open it "
                        "with a newer one",
                        version, workspaceVersion));
    }
    Workspace workspace;
    fields.read("sources", [&](const QJsonValue& value) {
        constexpr qsizetype mostSources = 256;
        if (!value.isArray() || value.toArray().size() > mostSources) {
            throw std::invalid_argument(fmt::format("it must be a list in [ ] of at most {}", mostSources));
        }
        for (const auto& source : value.toArray()) {
            workspace.sources.push_back(readSource(source, QString("number %1: ").arg(workspace.sources.size() + 1)));
        }
    });
    fields.read("settings", [&](const QJsonValue& value) {
        JsonFields settings(value, {});
        static_cast<EngineChoices&>(workspace) = readSettings(settings, false);
    });
    fields.read("groups", [&](const QJsonValue& value) { workspace.groups = groupsFromJson(value); });
    fields.read("view", [&](const QJsonValue& value) { readView({value, {}}, workspace.view); });
    fields.finish();
    return workspace;
}

} // namespace tidemark
