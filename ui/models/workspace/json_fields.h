#pragma once

#include <QJsonObject>
#include <QStringList>

#include <functional>

namespace tidemark {

/// Reads a JSON object that a person may have edited. It throws only std::invalid_argument, with a message that
/// starts with the key.
class JsonFields {
public:
    /// `where` is the prefix that names the object in messages.
    JsonFields(const QJsonValue& value, QString where);

    /// Calls `use` if the key is there and not null.
    void read(const QString& key, const std::function<void(const QJsonValue&)>& use);
    /// Also accepts a number.
    void text(const QString& key, const std::function<void(const std::string&)>& use);
    /// Also accepts a single text in place of a list.
    void texts(const QString& key, const std::function<void(const std::vector<std::string>&)>& use);
    std::optional<bool> flag(const QString& key);

    /// Throws if the object has a key that none of the calls above has asked for.
    void finish() const;

private:
    QJsonObject m_object;
    QString m_where;
    QStringList m_known;
};

} // namespace tidemark
