#pragma once

#include <QJsonObject>
#include <QStringList>

#include <functional>

namespace tidemark {

/// Reads a JSON object that a person may have edited. All that it throws is std::invalid_argument, with the key in
/// front.
class JsonFields {
public:
    /// `where` is how messages call the object.
    JsonFields(const QJsonValue& value, QString where);

    /// Calls `use` if the key is there and not null.
    void read(const QString& key, const std::function<void(const QJsonValue&)>& use);
    /// A number will do as well.
    void text(const QString& key, const std::function<void(const std::string&)>& use);
    /// One text will do as well.
    void texts(const QString& key, const std::function<void(const std::vector<std::string>&)>& use);
    std::optional<bool> flag(const QString& key);

    /// Refuses a key that nothing has asked for.
    void finish() const;

private:
    QJsonObject m_object;
    QString m_where;
    QStringList m_known;
};

} // namespace tidemark
