#include "ui/models/alarms/alarms_model.h"

#include "engine/core/series/channel_name.h"
#include "ui/models/display_text.h"

#include <pwd.h>
#include <unistd.h>

#include <map>

namespace tidemark {
namespace {

QString alarmStateText(const Alarm& alarm)
{
    if (alarm.isOutOfService()) {
        return AlarmsModel::tr("out of service");
    }
    if (alarm.mutedUntil) {
        return alarm.isActive() ? AlarmsModel::tr("muted") : AlarmsModel::tr("cleared, muted");
    }
    if (!alarm.isActive()) {
        return AlarmsModel::tr("cleared");
    }
    return alarm.acknowledged ? AlarmsModel::tr("acknowledged") : AlarmsModel::tr("active");
}

QString signatureText(const Signature& signature)
{
    return printable(signature.by + (signature.note.empty() ? "" : ": " + signature.note));
}

} // namespace

void AlarmsModel::update(const std::shared_ptr<const AlarmList>& list)
{
    if (list == m_list) {
        return;
    }
    const auto rows = static_cast<int>(list->alarms.size());
    if (rows > m_rows) {
        beginInsertRows({}, m_rows, rows - 1);
        m_rows = rows;
        endInsertRows();
    }

    emit layoutAboutToBeChanged();
    const std::shared_ptr<const AlarmList> before = std::exchange(m_list, list);
    std::map<AlarmKey, int> rowOf;
    const QModelIndexList kept = persistentIndexList();
    for (int row = 0; row < rows && !kept.empty(); ++row) {
        rowOf[at(row).key] = row;
    }
    QModelIndexList moved;
    for (const QModelIndex& old : kept) {
        const auto found =
            old.row() < std::ssize(before->alarms) ? rowOf.find(before->alarms[old.row()].key) : rowOf.end();
        moved << (found == rowOf.end() ? QModelIndex() : index(found->second, old.column()));
    }
    changePersistentIndexList(kept, moved);
    emit layoutChanged();

    if (rows < m_rows) {
        beginRemoveRows({}, rows, m_rows - 1);
        m_rows = rows;
        endRemoveRows();
    }
}

void AlarmsModel::setLocalTime(bool local)
{
    m_localTime = local;
    if (m_rows > 0) {
        emit dataChanged(index(0, Since), index(m_rows - 1, Details));
    }
}

QString AlarmsModel::detailsOf(const Alarm& alarm) const
{
    QStringList parts;
    if (alarm.acknowledged && alarm.key.cause != maintenanceCause) {
        parts << tr("acknowledged by %1").arg(signatureText(*alarm.acknowledged));
    }
    if (alarm.mutedUntil) {
        parts << tr("muted until %1 by %2")
                     .arg(timeText(std::chrono::floor<std::chrono::seconds>(*alarm.mutedUntil), m_localTime),
                          signatureText(alarm.muted));
    }
    parts << (alarm.message.empty() ? tr("reads %1").arg(readingText(alarm.value)) : printable(alarm.message));
    return parts.join(" · ");
}

QString AlarmsModel::textOf(const Alarm& alarm, int column) const
{
    const AlarmKey& key = alarm.key;
    const std::string channel = ChannelName{key.variable, key.group}.text();
    switch (column) {
    case State:
        return alarmStateText(alarm);
    case Subject:
        return printable(key.subject);
    case Cause:
        return printable(key.cause + (channel.empty() ? "" : " (" + channel + ')'));
    case Since:
        return timeText(std::chrono::floor<std::chrono::seconds>(alarm.cleared.value_or(alarm.since)), m_localTime);
    default:
        return detailsOf(alarm);
    }
}

QVariant AlarmsModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid() || index.row() >= std::ssize(m_list->alarms)) {
        return {};
    }
    const Alarm& alarm = at(index.row());
    if (role == Qt::DisplayRole) {
        return textOf(alarm, index.column());
    }
    if (role == Qt::ToolTipRole) {
        return plainToolTip(textOf(alarm, Since) + '\n' + detailsOf(alarm));
    }
    return {};
}

QVariant AlarmsModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    const QStringList titles = {tr("State"), tr("Of"), tr("Cause"), tr("Since"), tr("Details")};
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? titles.value(section) : QVariant();
}

std::string operatorName()
{
    const passwd* const user = getpwuid(getuid());
    return user != nullptr ? user->pw_name : "user " + std::to_string(getuid());
}

} // namespace tidemark
