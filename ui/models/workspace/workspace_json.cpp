#include "ui/models/workspace/workspace_json.h"

#include "engine/core/text.h"
#include "engine/formats/reading_options.h"
#include "ui/models/display_text.h"
#include "ui/models/option_values.h"
#include "ui/models/stations_model.h"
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
constexpr qsizetype sealBytes = 4;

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

/// Columns are kept as lists, since a name may have commas.
Texts* columnsNamed(std::string_view option, ColumnChoice& choice)
{
    return option == "value" ? &choice.values : (option == "time" ? &choice.time : nullptr);
}

QJsonObject objectOf(SourceSpec source)
{
    QJsonObject object{{"inputs", arrayOf(source.inputs)}};
    for (const ReadingOption& option : readingOptions()) {
        const QString key = QString::fromUtf8(option.name);
        const Texts* const columns = columnsNamed(option.name, source.columns);
        const Texts texts = columns != nullptr ? *columns : option.get(source.columns);
        if (texts.empty()) {
            continue;
        }
        if (columns != nullptr || option.repeats) {
            object[key] = arrayOf(texts);
        } else {
            object[key] = option.valueName.empty() ? QJsonValue(true) : QString::fromStdString(texts.front());
        }
    }
    putText(object, "speed", source.speed, formatSpeed);
    putText(object, "from", source.from, formatTime);
    putText(object, "to", source.to, formatTime);
    putText(object, "every", source.every, formatDuration);
    putIf(source.follow, object, "follow", true);
    putIf(source.strict, object, "strict", true);
    return object;
}

void readOption(JsonFields& fields, const ReadingOption& option, ColumnChoice& choice)
{
    const QString key = QString::fromUtf8(option.name);
    if (option.valueName.empty()) {
        if (fields.flag(key).value_or(false)) {
            option.set(choice, {});
        }
    } else if (Texts* const columns = columnsNamed(option.name, choice)) {
        fields.texts(key, [&](const Texts& texts) { *columns = texts; });
    } else if (option.repeats) {
        fields.texts(key, [&](const Texts& texts) {
            std::ranges::for_each(texts, [&](const std::string& text) { option.set(choice, text); });
        });
    } else {
        fields.text(key, [&](const std::string& text) { option.set(choice, text); });
    }
}

SourceSpec readSource(const QJsonValue& value, const QString& where)
{
    JsonFields fields(value, where);
    SourceSpec source;
    fields.texts("inputs", [&](const Texts& texts) { source.inputs = texts; });
    for (const ReadingOption& option : readingOptions()) {
        readOption(fields, option, source.columns);
    }
    fields.text("speed", [&](const std::string& text) { source.speed = parseSpeed(text); });
    fields.text("from", [&](const std::string& text) { source.from = parseTime(text); });
    fields.text("to", [&](const std::string& text) { source.to = parseTime(text); });
    fields.text("every", [&](const std::string& text) { source.every = parseDuration(text); });
    source.follow = fields.flag("follow").value_or(false);
    source.strict = fields.flag("strict").value_or(false);
    fields.finish();
    if (source.inputs.empty() || std::ranges::count(source.inputs, "") > 0) {
        throw std::invalid_argument(where.toStdString() + "inputs: it must name files, folders or URLs");
    }
    if (source.from && source.to && *source.from > *source.to) {
        throw std::invalid_argument(where.toStdString() + R"("from" is after "to")");
    }
    return source;
}

QJsonObject settingsObject(const Workspace& workspace)
{
    const EngineSettings& engine = workspace.engine;
    const PredictionSettings& prediction = engine.prediction;
    QJsonObject object{{"backend", QString::fromUtf8(nameOf(engine.backend))}};
    putText(object, "quantiles", workspace.quantiles, [](const Quantiles& quantiles) {
        std::string text;
        for (std::size_t i = 0; i < quantiles.size(); ++i) {
            text += (i > 0 ? "," : "") + quantiles.percentage(i);
        }
        return text;
    });
    putText(object, "expire", engine.expiry, formatDuration);
    putText(object, "deadline", engine.deadline, formatDuration);
    putIf(engine.batchLimit != EngineSettings().batchLimit, object, "batch", QString::number(engine.batchLimit));
    putIf(engine.tuning.cpuThreads > 0, object, "threads", QString::number(engine.tuning.cpuThreads));
    putIf(engine.tuning.resident, object, "resident", true);
    putIf(engine.tuning.device > 0, object, "device", QString::number(engine.tuning.device));
    putText(object, "gpu-memory", engine.tuning.gpuBytes, formatBytes);
    putText(object, "gpu-timeout", engine.tuning.gpuTimeout, formatDuration);
    putText(object, "memory", engine.memoryBytes, formatBytes);
    putText(object, "forecast", workspace.forecast, [&](bool on) {
        return on && prediction.horizon ? formatDuration(*prediction.horizon) : (on ? "auto" : "off");
    });
    putIf(workspace.checks.has_value(), object, "checks", workspace.checks.value_or(false));
    putIf(!prediction.limits.empty(), object, "check", arrayOf(prediction.limits));
    putIf(!prediction.rules.empty(), object, "alert", arrayOf(prediction.rules));
    putIf(prediction.flags, object, "flags", true);
    putIf(!prediction.predictor.empty(), object, "predictor", QString::fromStdString(prediction.predictor));
    putIf(prediction.every != PredictEvery(), object, "predict-every", QString::fromStdString(prediction.every.text()));
    return object;
}

void readSettings(JsonFields fields, Workspace& workspace)
{
    using Text = const std::string&;
    EngineSettings& engine = workspace.engine;
    PredictionSettings& prediction = engine.prediction;
    fields.text("backend", [&](Text text) { engine.backend = parseBackend(text); });
    fields.texts("quantiles", [&](const Texts& texts) {
        workspace.quantiles = Quantiles::parse(fmt::format("{}", fmt::join(texts, ",")));
    });
    fields.text("expire", [&](Text text) { engine.expiry = parseDuration(text); });
    fields.text("deadline", [&](Text text) { engine.deadline = parseDuration(text); });
    fields.text("batch", [&](Text text) { engine.batchLimit = parseCount(text); });
    fields.text("threads", [&](Text text) { engine.tuning.cpuThreads = parseThreads(text); });
    engine.tuning.resident = fields.flag("resident").value_or(false);
    fields.text("device", [&](Text text) { engine.tuning.device = parseDevice(text); });
    fields.text("gpu-memory", [&](Text text) { engine.tuning.gpuBytes = parseBytes(text); });
    fields.text("gpu-timeout", [&](Text text) { engine.tuning.gpuTimeout = parseDuration(text); });
    fields.text("memory", [&](Text text) { engine.memoryBytes = parseBytes(text); });
    fields.text("forecast", [&](Text text) { workspace.forecast = parseForecast(text, prediction.horizon); });
    workspace.checks = fields.flag("checks");
    fields.texts("check", [&](const Texts& texts) { prediction.limits = texts; });
    fields.texts("alert", [&](const Texts& texts) { prediction.rules = texts; });
    prediction.flags = fields.flag("flags").value_or(false);
    fields.text("predictor", [&](Text text) { prediction.predictor = text; });
    fields.text("predict-every", [&](Text text) { prediction.every = PredictEvery::parse(text); });
    fields.finish();
}

/// Qt trusts the state of its docks, so that carries a checksum.
QByteArray sealed(const QByteArray& state)
{
    return state + QCryptographicHash::hash(state, QCryptographicHash::Sha1).first(sealBytes);
}

QJsonObject objectOf(const WorkspaceView& view)
{
    QJsonObject object;
    putText(object, "theme", view.theme, [](Theme theme) { return theme == Theme::Dark ? "dark" : "light"; });
    putText(object, "time", view.localTime, [](bool local) { return local ? "local" : "utc"; });
    putText(object, "size", view.size, [](QSize size) { return fmt::format("{}x{}", size.width(), size.height()); });
    putIf(view.stations.has_value(), object, "stations", arrayOf(view.stations.value_or(Texts())));
    putIf(!view.front.isEmpty(), object, "front", QJsonArray::fromStringList(view.front));
    putIf(!view.closed.isEmpty(), object, "closed", QJsonArray::fromStringList(view.closed));
    putIf(!view.docks.isEmpty(), object, "docks", QString::fromLatin1(sealed(view.docks).toBase64()));
    return object;
}

/// Whether it is the second of two words.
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
        if (texts.size() > StationsModel::mostChosen) {
            throw std::invalid_argument(fmt::format("at most {} can be selected", StationsModel::mostChosen));
        }
        view.stations = texts;
    });
    fields.texts("front", [&](const Texts& texts) { view.front = toQt(texts); });
    fields.texts("closed", [&](const Texts& texts) { view.closed = toQt(texts); });
    fields.text("docks", [&](Text text) {
        const QByteArray decoded = QByteArray::fromBase64(QByteArray::fromStdString(text));
        view.docks = decoded.left(decoded.size() - sealBytes);
        if (sealed(view.docks) != decoded) {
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
    return QJsonDocument(QJsonObject{{"format", formatName},
                                     {"version", workspaceVersion},
                                     {"sources", sources},
                                     {"settings", settingsObject(workspace)},
                                     {"view", objectOf(workspace.view)}})
        .toJson();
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
    fields.read("settings", [&](const QJsonValue& value) { readSettings({value, {}}, workspace); });
    fields.read("view", [&](const QJsonValue& value) { readView({value, {}}, workspace.view); });
    fields.finish();
    return workspace;
}

} // namespace tidemark
