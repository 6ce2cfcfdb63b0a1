#include "ui/models/alerts_model.h"

#include "ui/models/display_text.h"

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

QString stormText(const Alert& alert)
{
    constexpr std::size_t mostNamed = 30;
    QStringList names;
    for (const Alert::Case& one : std::span(alert.cases).first(std::min(alert.cases.size(), mostNamed))) {
        names << QString::fromStdString(one.station);
    }
    return '\n' + names.join(", ") + (alert.cases.size() > mostNamed ? ", …" : "");
}

} // namespace

void AlertsModel::update(const Snapshot& snapshot)
{
    if (snapshot.alertsDropped) {
        clear();
    }
    for (const Alert& alert : snapshot.newAlerts) {
        add(alert);
    }
    if (!snapshot.newAlerts.empty()) {
        emit changed();
    }
}

void AlertsModel::add(const Alert& alert)
{
    const auto same = std::ranges::equal_range(m_alerts, alert.time(), std::greater(), &Alert::time);
    // A seek sends alerts again, and may cut a storm short at its target.
    const auto listed = std::ranges::find_if(same, [&alert](const Alert& other) {
        return other == alert || (other.cases.size() != alert.cases.size() && other.cause == alert.cause &&
                                  other.cases.front() == alert.cases.front());
    });
    if (listed != same.end()) {
        if (listed->cases.size() < alert.cases.size()) {
            *listed = alert;
            const QModelIndex renewed = index(static_cast<int>(listed - m_alerts.begin()));
            emit dataChanged(renewed, renewed);
        }
        return;
    }
    const auto row = static_cast<int>(same.begin() - m_alerts.begin());
    beginInsertRows({}, row, row);
    m_alerts.insert(same.begin(), alert);
    endInsertRows();
    if (m_alerts.size() > mostAlertsListed) {
        beginRemoveRows({}, rowCount() - 1, rowCount() - 1);
        m_alerts.pop_back();
        endRemoveRows();
    }
}

void AlertsModel::clear()
{
    beginResetModel();
    m_alerts.clear();
    m_chosen.reset();
    endResetModel();
    emit changed();
}

void AlertsModel::choose(Time time)
{
    m_chosen = time;
    emit changed();
}

int AlertsModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_alerts.size());
}

QVariant AlertsModel::data(const QModelIndex& index, int role) const
{
    if (!checkIndex(index, CheckIndexOption::IndexIsValid) || (role != Qt::DisplayRole && role != Qt::ToolTipRole)) {
        return {};
    }
    const Alert& alert = m_alerts[index.row()];
    const Time time = role == Qt::DisplayRole ? std::chrono::floor<std::chrono::seconds>(alert.time()) : alert.time();
    const QString channel = printable(ChannelName{alert.variable, alert.group}.text());
    const QString heading = timeText(time, m_localTime) + " · " + (alert.byRule ? tr("rule") : alert.cause.c_str()) +
                            (channel.isEmpty() ? "" : " · " + channel);
    const QString text = heading + '\n' + QString::fromStdString(alert.message).simplified();
    if (role == Qt::DisplayRole) {
        return text;
    }
    return plainToolTip(text + (alert.cases.size() > 1 && !alert.byRule ? stormText(alert) : ""));
}

void AlertsModel::setLocalTime(bool local)
{
    m_localTime = local;
    if (!m_alerts.empty()) {
        emit dataChanged(index(0), index(rowCount() - 1));
    }
}

QString flagsText(std::uint32_t raised)
{
    QStringList names;
    for (std::size_t which = 0; which < checkCount; ++which) {
        if ((raised >> which & 1) != 0) {
            names << QString::fromUtf8(QByteArrayView(checkNames[which]));
        }
    }
    return names.join(", ");
}

QString verdictText(const Verdict& verdict)
{
    QStringList parts = {std::isnan(verdict.percentile) ? QString() : 'p' + QString::number(verdict.percentile, 'f', 0),
                         flagsText(verdict.raised())};
    parts.removeAll(QString());
    return parts.join(", ");
}

} // namespace tidemark
