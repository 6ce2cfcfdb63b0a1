#pragma once

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace tidemark::test {

/// Returns the single alerts, with each storm split into its alerts. Each has its "check" key.
inline QList<QJsonObject> casesOf(const QByteArray& lines)
{
    QList<QJsonObject> cases;
    for (const QByteArray& line : lines.trimmed().split('\n')) {
        const QJsonObject alert = QJsonDocument::fromJson(line).object();
        for (const QJsonValueConstRef one : alert.contains("alerts") ? alert["alerts"].toArray() : QJsonArray{alert}) {
            cases << one.toObject();
            cases.back()["check"] = alert["check"];
        }
    }
    return cases;
}

} // namespace tidemark::test
