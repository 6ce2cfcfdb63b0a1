#include "ui/models/workspace/stored_choices.h"

#include "engine/core/input_error.h"
#include "engine/formats/reading_options.h"
#include "engine/sources/inputs.h"
#include "engine/sources/own_options.h"
#include "ui/models/display_text.h"

#include <QCryptographicHash>
#include <QSettings>

namespace tidemark {
namespace {

/// Returns the QSettings group for the first input's header. It is empty if there is no header, because numbered
/// columns would make unrelated files share their choices.
QString groupOf(const std::vector<std::string>& inputs)
{
    ColumnNames header;
    try {
        SourceSpec first{{inputs.at(0)}, {}, {}};
        first.columns.times.order = DateOrder::DayFirst;
        header = inspect(first).columns;
    } catch (const ColumnError& error) {
        header = error.columns();
    } catch (const std::exception&) {
        return {};
    }
    if (header.empty() || header.front() == "1" || pathOf(inputs.front()) != inputs.front()) {
        return {};
    }
    return "choices/" + QCryptographicHash::hash(toQt(header).join('\n').toUtf8(), QCryptographicHash::Sha1).toHex();
}

} // namespace

ColumnChoice loadChoice(const QSettings& settings)
{
    std::vector<ReadingSetting> options;
    for (const QString& option : settings.value("options").toStringList()) {
        options.emplace_back(option.section('=', 0, 0).toStdString(), option.section('=', 1).toStdString());
    }
    ColumnNames station = fromQt(settings.value("station").toStringList());
    std::erase(station, ""); // Version 0.1 stored one name, which was empty if none was chosen.
    const ColumnChoice columns{fromQt(settings.value("value").toStringList()), station,
                               fromQt(settings.value("time").toStringList()), settings.value("noHeader").toBool()};
    try {
        return withSettings(columns, options);
    } catch (const UsageError&) {
        return {};
    }
}

void storeChoice(QSettings& settings, const ColumnChoice& choice)
{
    // Columns are kept as lists, since a name may have commas.
    settings.setValue("value", toQt(choice.values));
    settings.setValue("station", toQt(choice.station));
    settings.setValue("time", toQt(choice.time));
    settings.setValue("noHeader", choice.noHeader);
    QStringList options;
    for (const auto& [name, value] : settingsOf(choice)) {
        if (findReadingOption(name)->columns == nullptr) {
            options << QString::fromStdString(name) + '=' + QString::fromStdString(value);
        }
    }
    settings.setValue("options", options);
}

void rememberChoice(const SourceSpec& spec)
{
    if (const QString group = groupOf(spec.inputs); !group.isEmpty()) {
        QSettings settings("Tidemark", "Tidemark");
        settings.remove(group);
        if (spec.columns != ColumnChoice()) {
            settings.beginGroup(group);
            storeChoice(settings, spec.columns);
        }
    }
}

std::optional<ColumnChoice> rememberedChoice(const std::vector<std::string>& inputs)
{
    const QString group = groupOf(inputs);
    QSettings settings("Tidemark", "Tidemark");
    settings.beginGroup(group);
    const ColumnChoice choice = group.isEmpty() ? ColumnChoice() : loadChoice(settings);
    return choice == ColumnChoice() ? std::nullopt : std::optional(choice);
}

} // namespace tidemark
