#include "ui/dialogs/alarm_dialog.h"

#include "ui/models/display_text.h"
#include "ui/models/monitor.h"

#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

namespace tidemark {
namespace {

QString questionOn(const std::vector<AlarmKey>& alarms, AlarmChange::Kind kind)
{
    std::set<std::string> names;
    std::ranges::transform(alarms, std::inserter(names, names.end()), &AlarmKey::subject);
    const QString stations = names.size() == 1 ? printable(*names.begin()) : countText(names.size(), "station");
    const QString some = countText(alarms.size(), "alarm");
    switch (kind) {
    case AlarmChange::Kind::Muted:
        return QObject::tr("Mute %1? Alerts are still listed and logged, but not sent.").arg(some);
    case AlarmChange::Kind::Unmuted:
        return QObject::tr("End the muting of %1?").arg(some);
    case AlarmChange::Kind::TakenOut:
        return QObject::tr("Take %1 out of service? Readings leave the fleet, and updates are dropped.").arg(stations);
    case AlarmChange::Kind::PutBack:
        return QObject::tr("Put %1 back in service, from the next update on?").arg(stations);
    default:
        return QObject::tr("Acknowledge %1?").arg(some);
    }
}

QLabel* plainLabel(const QString& text)
{
    auto* const label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    return label;
}

} // namespace

void askToChangeAlarms(QWidget* parent, Monitor& monitor, std::vector<AlarmKey> alarms, AlarmChange::Kind kind)
{
    auto* const dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setObjectName("alarmDialog");
    dialog->setWindowTitle(QObject::tr("Alarms"));
    dialog->setMinimumWidth(380);
    auto* const form = new QFormLayout(dialog);
    form->addRow(plainLabel(questionOn(alarms, kind)));

    auto* const length = new QComboBox;
    length->setObjectName("muteFor");
    length->setEditable(true);
    length->addItems({"1h", "15m", "8h", "1d", "7d"});
    form->addRow(QObject::tr("&For"), length);
    form->setRowVisible(length, kind == AlarmChange::Kind::Muted);
    auto* const note = new QLineEdit;
    note->setObjectName("note");
    note->setPlaceholderText(QObject::tr("optional"));
    form->addRow(QObject::tr("&Note"), note);
    QLabel* const problem = plainLabel({});
    problem->setObjectName("problem");
    form->addRow(problem);
    auto* const buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    form->addRow(buttons);

    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [=, &monitor, alarms = std::move(alarms)] {
        try {
            AlarmChange change{kind, {operatorName(), note->text().trimmed().toStdString()}};
            if (kind == AlarmChange::Kind::Muted) {
                change.until = laterBy(systemClock().utcNow(), parseDuration(length->currentText().toStdString()));
            }
            monitor.engine().changeAlarms({alarms, change});
            dialog->accept();
        } catch (const std::invalid_argument& error) {
            problem->setText(error.what());
        }
    });
    dialog->open();
}

} // namespace tidemark
