#include "ui/channel_controls.h"

#include "ui/dashboard.h"
#include "ui/dialogs/group_dialogs.h"
#include "ui/models/display_text.h"
#include "ui/panels/channel_boxes.h"
#include "ui/panels/tool_bar.h"

#include <QMenuBar>

namespace tidemark {
namespace {

using AskAboutGroup = void (*)(StationGroups&, const std::string&, QWidget*);

void addMenuOfGroups(QMenu& menu, const char* name, const QString& title, StationGroups& groups, AskAboutGroup ask,
                     QWidget& window)
{
    QMenu* const list = menu.addMenu(title);
    list->setObjectName(name);
    const auto fill = [list, &groups, ask, &window] {
        list->clear();
        for (const std::string& group : groups.names()) {
            // In a menu, & would mark a key.
            list->addAction(printable(group).replace('&', "&&"), list,
                            [&groups, ask, &window, group] { ask(groups, group, &window); });
        }
        list->setEnabled(!list->isEmpty());
    };
    QObject::connect(&menu, &QMenu::aboutToShow, list, fill);
}

} // namespace

ChannelBoxes& addChannelBar(QMainWindow& window, Monitor& monitor)
{
    auto* const boxes = new ChannelBoxes(QObject::tr("Var&iable"), QObject::tr("&Group"));
    QToolBar* const bar = addFixedToolBar(window, QObject::tr("Channel"));
    bar->setObjectName("channelBar");
    bar->addWidget(boxes);
    bar->addSeparator();
    bar->hide();
    QObject::connect(boxes, &ChannelBoxes::picked, &monitor.channels(), &ChannelSelection::want);
    QObject::connect(&monitor, &Monitor::frame, bar, [bar, boxes, &monitor](const Snapshot& snapshot) {
        boxes->offer(snapshot);
        // The engine falls back as the boxes do. A snapshot may be from before the user's last choice.
        boxes->setChannel(monitor.channels().wanted());
        bar->setVisible(boxes->hasChoice());
    });
    return *boxes;
}

void createChannelsMenu(QMainWindow& window, Monitor& monitor, ChannelBoxes& boxes, Dashboard& dashboard)
{
    QMenu& menu = *window.menuBar()->addMenu(QObject::tr("Cha&nnels"));
    menu.setObjectName("channelsMenu");
    menu.addAction(QObject::tr("&Next variable"), QObject::tr("Ctrl+PgDown"), &boxes,
                   [&boxes] { boxes.stepVariable(1); });
    menu.addAction(QObject::tr("&Previous variable"), QObject::tr("Ctrl+PgUp"), &boxes,
                   [&boxes] { boxes.stepVariable(-1); });
    menu.addAction(QObject::tr("Next &group"), QObject::tr("Ctrl+Shift+PgDown"), &boxes,
                   [&boxes] { boxes.stepGroup(1); });
    menu.addAction(QObject::tr("Previous gro&up"), QObject::tr("Ctrl+Shift+PgUp"), &boxes,
                   [&boxes] { boxes.stepGroup(-1); });
    menu.addAction(QObject::tr("&Add to side by side"), QObject::tr("Ctrl+Shift+A"), &dashboard,
                   [&monitor, &dashboard] {
                       monitor.channels().add(monitor.snapshot().channel);
                       dashboard.showSideBySide();
                   });
    menu.addSeparator();

    StationGroups& groups = monitor.groups();
    menu.addAction(QObject::tr("&Open roster…"), &window, [&groups, &window] { askToOpenRoster(groups, &window); })
        ->setObjectName("openRoster");
    QAction* const close =
        menu.addAction(QObject::tr("&Close roster"), &groups, [&groups] { groups.setRoster({}, nullptr); });
    close->setObjectName("closeRoster");
    QObject::connect(&menu, &QMenu::aboutToShow, close,
                     [close, &groups] { close->setEnabled(groups.roster() != nullptr); });
    menu.addSeparator();
    menu.addAction(QObject::tr("&Draw a group on the map"), QObject::tr("Ctrl+G"), &dashboard, &Dashboard::drawGroup);
    addMenuOfGroups(menu, "renameGroup", QObject::tr("&Rename group"), groups, askToRenameGroup, window);
    addMenuOfGroups(menu, "removeGroup", QObject::tr("Re&move group"), groups, askToRemoveGroup, window);
}

} // namespace tidemark
