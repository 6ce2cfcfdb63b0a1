#include "ui/dialogs/group_dialogs.h"

#include "engine/formats/name_check.h"
#include "engine/formats/roster/roster_file.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/dialogs/question.h"
#include "ui/models/display_text.h"

#include <QFileDialog>
#include <QInputDialog>
#include <QLabel>

namespace tidemark {
namespace {

struct GroupQuestion {
    QString title;
    QString label;
    QString initial = {};
    QStringList offered = {};
};

/// After a bad name it asks again, so that an outline is not lost.
void askForGroup(QWidget* parent, const GroupQuestion& question, const std::function<void(const std::string&)>& use,
                 const QString& problem = {})
{
    auto* const dialog = new QInputDialog(parent);
    dialog->setObjectName("groupName");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(question.title);
    dialog->setLabelText(question.label + problem);
    dialog->findChild<QLabel*>()->setTextFormat(Qt::PlainText);
    if (!question.offered.isEmpty()) {
        dialog->setComboBoxEditable(true);
        dialog->setComboBoxItems(question.offered);
    }
    dialog->setTextValue(question.initial);
    QObject::connect(dialog, &QInputDialog::textValueSelected, parent, [parent, question, use](const QString& text) {
        try {
            use(plainName(text.trimmed().toStdString()));
        } catch (const std::invalid_argument& error) {
            askForGroup(parent, question, use, QObject::tr("\nThat will not do: %1.").arg(error.what()));
        }
    });
    dialog->open();
}

} // namespace

void askToOpenRoster(StationGroups& groups, QWidget* parent)
{
    const QString title = QObject::tr("Open roster");
    auto* const dialog = new QFileDialog(parent, title);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    QObject::connect(dialog, &QFileDialog::fileSelected, &groups, [&groups, parent, title](const QString& path) {
        const std::string file = path.toStdString();
        attempt(parent, title, [&] { groups.setRoster(file, std::make_shared<Roster>(readRoster(file))); });
    });
    dialog->open();
}

void askToNameOutline(Monitor& monitor, const Outline& outline, QWidget* parent)
{
    const auto inside = std::ranges::count_if(monitor.positions(),
                                              [&](const auto& station) { return encloses(outline, station.second); });
    askForGroup(
        parent,
        {QObject::tr("New group"),
         QObject::tr("The outline holds %1. Name the group:").arg(countText(inside, "station"))},
        [&monitor, outline](const std::string& name) { monitor.groups().draw(name, outline, monitor.positions()); });
}

void askToRenameGroup(StationGroups& groups, const std::string& name, QWidget* parent)
{
    askForGroup(parent,
                {QObject::tr("Rename group"), QObject::tr("The new name. The group's plots and checks start over."),
                 QString::fromStdString(name)},
                [&groups, name](const std::string& renamed) { groups.rename(name, renamed); });
}

void askToRemoveGroup(StationGroups& groups, const std::string& name, QWidget* parent)
{
    askFirst(parent, QObject::tr("Remove group"),
             QObject::tr("Remove %1? Its stations go back to the groups that they would have without it.")
                 .arg(QString::fromStdString(name)),
             {{QObject::tr("Remove"), [&groups, name] { groups.remove(name); }}});
}

void askToMoveStation(Monitor& monitor, const QString& station, QWidget* parent)
{
    std::set<std::string> names = monitor.groups().names();
    const std::vector<std::string>& inUse = monitor.snapshot().channels->groups;
    names.insert(inUse.begin(), inUse.end());
    names.insert("");
    askForGroup(parent,
                {QObject::tr("Move station"),
                 QObject::tr("Pick or type a group for %1.\nWithout one, it has that of the roster or the input.")
                     .arg(QString(station).replace('&', "&&")),
                 {},
                 toQt({names.begin(), names.end()})},
                [&monitor, station](const std::string& name) { monitor.groups().move(station.toStdString(), name); });
}

} // namespace tidemark
