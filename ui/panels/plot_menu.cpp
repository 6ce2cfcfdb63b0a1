#include "ui/panels/plot_menu.h"

#include "ui/dialogs/file_dialogs.h"
#include "ui/models/monitor.h"
#include "ui/plots/parts/file_formats.h"
#include "ui/plots/timing_plot.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>

namespace tidemark {
namespace {

struct PictureFormat {
    const char* extension;
    QByteArray (*render)(const Pictures&);
};

constexpr std::array<PictureFormat, 3> pictureFormats = {
    {{"png", [](const Pictures& pictures) { return asPng(pictures); }}, {"svg", asSvg}, {"pdf", asPdf}}};

void exportPicture(LivePlot& plot, const QString& name)
{
    askWhereToSaveAs(
        plot.window(), QObject::tr("Export picture"), name, extensionsOf(pictureFormats),
        [&plot](const QString& path) { saveFile(path, formatForPath(path, pictureFormats).render(plot.picture())); });
}

void addPlotActions(LivePlot& plot, ViewState& view)
{
    const auto add = [&plot](const char* name, const QString& text, const QKeySequence& key,
                             const std::function<void()>& act) {
        QAction* const action = plot.addAction(text, key, &plot, act);
        action->setObjectName(name);
        action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    };
    const auto separate = [&plot] { plot.addAction(QString())->setSeparator(true); };
    const auto name = [&plot] { return plot.accessibleName().toLower().replace(' ', '-'); };
    add("backToLive", QObject::tr("Back to &live"), {}, [&view] { view.backToLive(); });
    if (plot.isOverTime()) {
        add("follow", QObject::tr("&Follow at this zoom"), Qt::Key_F, [&plot] { plot.followAtThisZoom(); });
    }
    separate();
    add("copyPicture", QObject::tr("&Copy picture"), QKeySequence::Copy,
        [&plot] { QApplication::clipboard()->setImage(QImage::fromData(asPng(plot.picture()))); });
    add("copyCsv", QObject::tr("Copy as CS&V"), QObject::tr("Ctrl+Shift+C"),
        [&plot] { QApplication::clipboard()->setText(plot.csv()); });
    add("exportPicture", QObject::tr("Export &picture…"), {}, [&plot, name] { exportPicture(plot, name()); });
    add("exportCsv", QObject::tr("&Export CSV…"), {}, [&plot, name] {
        // It is taken now, since the plot moves on while the dialog is open.
        askWhereToSave(plot.window(), QObject::tr("Export CSV"), name(), "csv",
                       [csv = plot.csv()](const QString& path) { saveFile(path, csv); });
    });
    separate();
}

} // namespace

void showFrom(Monitor& monitor, LivePlot& plot)
{
    plot.link(monitor.view());
    plot.offer(monitor.inView());
    QObject::connect(&monitor, &Monitor::viewed, &plot, [&monitor, &plot](const SnapshotPointer& snapshot) {
        monitor.tryToShow([&] { plot.offer(snapshot); }); // One plot's fault must not hold up the others.
    });
    if (plot.isOverTime() && qobject_cast<TimingPlot*>(&plot) == nullptr) {
        plot.markAlerts(monitor.alerts());
    }
    addPlotActions(plot, monitor.view());
}

} // namespace tidemark
