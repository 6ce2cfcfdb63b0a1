#include "ui/models/workspace/json_fields.h"

#include <QJsonArray>

#include <stdexcept>

namespace tidemark {
namespace {

std::string textOf(const QJsonValue& value)
{
    if (!value.isString() && !value.isDouble()) {
        throw std::invalid_argument("it must be text in quotes, or a number");
    }
    return value.toVariant().toString().toStdString();
}

} // namespace

JsonFields::JsonFields(const QJsonValue& value, QString where) : m_object(value.toObject()), m_where(std::move(where))
{
    if (!value.isObject()) {
        throw std::invalid_argument((m_where + "it must be an object in { }").toStdString());
    }
}

void JsonFields::read(const QString& key, const std::function<void(const QJsonValue&)>& use)
{
    m_known << key;
    try {
        if (const QJsonValue value = m_object.value(key); !value.isUndefined() && !value.isNull()) {
            use(value);
        }
    } catch (const std::exception& error) {
        throw std::invalid_argument((m_where + key + ": ").toStdString() + error.what());
    }
}

void JsonFields::text(const QString& key, const std::function<void(const std::string&)>& use)
{
    read(key, [&](const QJsonValue& value) { use(textOf(value)); });
}

void JsonFields::texts(const QString& key, const std::function<void(const std::vector<std::string>&)>& use)
{
    read(key, [&](const QJsonValue& value) {
        std::vector<std::string> list;
        for (const auto& item : value.isArray() ? value.toArray() : QJsonArray{value}) {
            list.push_back(textOf(item));
        }
        use(list);
    });
}

std::optional<bool> JsonFields::flag(const QString& key)
{
    std::optional<bool> on;
    read(key, [&](const QJsonValue& value) {
        if (!value.isBool()) {
            throw std::invalid_argument("it must be true or false, without quotes");
        }
        on = value.toBool();
    });
    return on;
}

void JsonFields::finish() const
{
    for (const QString& key : m_object.keys()) {
        if (!m_known.contains(key)) {
            throw std::invalid_argument(
                (m_where + "there is no key \"" + key.left(60) + "\"; it takes " + m_known.join(", ")).toStdString());
        }
    }
}

} // namespace tidemark
