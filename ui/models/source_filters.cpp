#include "ui/models/source_filters.h"

#include "engine/net/url.h"
#include "engine/sources/own_options.h"

#include <QObject>
#include <QStringList>

namespace tidemark {
namespace {

/// The conditions among an input's own options. Looking for the word first saves parsing every input in every frame.
std::vector<Condition> ownConditions(const std::string& input)
{
    try {
        return input.find("where=") == std::string::npos ? std::vector<Condition>()
                                                         : OwnOptions(input, {}).choice.where;
    } catch (const UsageError&) { // The source has failed, and says why.
        return {};
    }
}

std::string withoutOwnConditions(const std::string& input)
{
    if (ownConditions(input).empty()) {
        return input;
    }
    if (const std::string path = pathOf(input); path != input) {
        QStringList options = QString::fromStdString(input.substr(path.size() + 1)).split('&');
        options.removeIf([](const QString& option) { return option.startsWith("where="); });
        return options.isEmpty() ? path : path + '?' + options.join('&').toStdString();
    }
    Url url = Url::parse(input);
    std::erase_if(url.settings, [](const Url::Setting& setting) { return setting.first == "where"; });
    return url.text();
}

} // namespace

QString filterText(std::span<const SourceStatus> sources)
{
    QStringList texts;
    const auto add = [&texts](const std::vector<Condition>& conditions) {
        for (const Condition& condition : conditions) {
            texts << QString::fromStdString(condition.field + '=' + condition.value);
        }
    };
    for (const SourceStatus& source : sources) {
        add(source.spec.columns.where);
        for (const std::string& input : source.spec.inputs) {
            add(ownConditions(input));
        }
    }
    texts.removeDuplicates();
    return texts.isEmpty() ? QString() : QObject::tr("Only rows with %1 are read").arg(texts.join(", "));
}

SourceSpec withoutFilters(SourceSpec spec)
{
    spec.columns.where.clear();
    for (std::string& input : spec.inputs) {
        input = withoutOwnConditions(input);
    }
    return spec;
}

} // namespace tidemark
