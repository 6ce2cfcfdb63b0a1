#include "ui/view_menu.h"

#include "ui/dashboard.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/panels/notice_bar.h"
#include "ui/plots/parts/theme.h"

#include <QGuiApplication>
#include <QMenuBar>
#include <QScreen>
#include <QSettings>
#include <QStyle>
#include <QToolBar>

namespace tidemark {
namespace {

constexpr const char* darkKey = "view/dark";
constexpr const char* localTimeKey = "view/localTime";

void setDark(bool dark)
{
    applyTheme(dark ? Theme::Dark : Theme::Light);
}

void addLiveActions(QMenu& menu, QToolBar& tools, ViewState& view)
{
    const auto icon = [&menu](QStyle::StandardPixmap which) { return inTextColour(menu.style()->standardIcon(which)); };
    QAction* const pause = menu.addAction(icon(QStyle::SP_MediaPause), QObject::tr("&Pause view"), Qt::Key_P, &view,
                                          &ViewState::setPaused);
    pause->setObjectName("pauseView");
    pause->setCheckable(true);
    pause->setToolTip(QObject::tr("Hold the plots and the table still, while the engine goes on (P)"));
    QObject::connect(&view, &ViewState::pausedChanged, pause, &QAction::setChecked);
    QAction* const live = menu.addAction(icon(QStyle::SP_MediaSkipForward), QObject::tr("Back to &live"),
                                         QObject::tr("Ctrl+L"), &view, &ViewState::backToLive);
    live->setToolTip(QObject::tr("End the pause and every zoom (Ctrl+L)"));
    tools.addActions({pause, live});
}

void addPreferences(QMenu& menu, ViewState& view)
{
    QAction* const dark = menu.addAction(QObject::tr("&Dark theme"), QObject::tr("Ctrl+Shift+D"), &menu, [] {
        setDark(currentTheme() != Theme::Dark);
        QSettings("Tidemark", "Tidemark").setValue(darkKey, currentTheme() == Theme::Dark);
    });
    QAction* const local = menu.addAction(QObject::tr("Local &time"), QObject::tr("Ctrl+T"), &view, [&view] {
        view.setLocalTime(!view.localTime());
        QSettings("Tidemark", "Tidemark").setValue(localTimeKey, view.localTime());
    });
    dark->setCheckable(true);
    local->setCheckable(true);
    // A workspace changes them as well.
    QObject::connect(&menu, &QMenu::aboutToShow, &view, [dark, local, &view] {
        dark->setChecked(currentTheme() == Theme::Dark);
        local->setChecked(view.localTime());
    });
}

void resetLayoutWithUndo(Dashboard& dashboard, NoticeBar& notice)
{
    WorkspaceView before;
    dashboard.describe(before);
    dashboard.resetLayout();
    notice.offer(QObject::tr("The panels are back in their usual places."), QObject::tr("Undo"), [&dashboard, before] {
        attempt(&dashboard, QObject::tr("Undo"), [&] { dashboard.restore(before); });
    });
}

} // namespace

void restoreViewPreferences(ViewState& view)
{
    const QSettings settings("Tidemark", "Tidemark");
    setDark(settings.value(darkKey, currentTheme() == Theme::Dark).toBool());
    view.setLocalTime(settings.value(localTimeKey).toBool());
}

void resizeWithinScreen(QMainWindow& window, QSize size)
{
    // A picture taken without a display may be of any size.
    const bool offscreen = QGuiApplication::platformName() == "offscreen";
    window.resize(offscreen ? size : size.boundedTo(window.screen()->availableSize()));
}

void createViewMenu(QMainWindow& window, QToolBar& tools, Dashboard& dashboard, ViewState& view, NoticeBar& notice)
{
    QMenu& menu = *window.menuBar()->addMenu(QObject::tr("&View"));
    addLiveActions(menu, tools, view);
    menu.addAction(QObject::tr("&Find station"), QKeySequence::Find, &dashboard, &Dashboard::findStation);
    menu.addSeparator();
    addPreferences(menu, view);
    menu.addSeparator();
    dashboard.listPanels(*menu.addMenu(QObject::tr("P&anels")));
    menu.addAction(QObject::tr("&Enlarge panel, or go back"), QObject::tr("Ctrl+M"), &dashboard,
                   &Dashboard::toggleEnlarged);
    menu.addAction(QObject::tr("&Reset layout"), &dashboard,
                   [&dashboard, &notice] { resetLayoutWithUndo(dashboard, notice); })
        ->setObjectName("resetLayout");
    menu.addAction(QObject::tr("F&ull screen"), Qt::Key_F11, &window,
                   [&window] { window.setWindowState(window.windowState() ^ Qt::WindowFullScreen); });
}

} // namespace tidemark
