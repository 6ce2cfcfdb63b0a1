#include "ui/panels/status_bar.h"

#include "ui/dialogs/source_commands.h"
#include "ui/models/display_text.h"
#include "ui/models/monitor.h"
#include "ui/models/source_filters.h"
#include "ui/plots/parts/theme.h"

#include <QLabel>
#include <QToolButton>

#include <cmath>

namespace tidemark {
namespace {

void setField(QLabel& field, const QString& text, bool needsAttention = false)
{
    field.setText(text);
    if (const QPalette::ColorRole role = needsAttention ? attentionRole : QPalette::WindowText;
        field.foregroundRole() != role) {
        field.setForegroundRole(role);
    }
}

} // namespace

StatusBar::StatusBar(const BackendInfo& backend)
    : m_backend(addField("backend", 1)), m_rate(addField("rate")), m_stations(addField("stationCount")),
      m_stale(addField("stale")), m_held(addField("held")), m_drops(addField("drops"))
{
    showBackend(backend);
    m_backend->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_stale->setToolTip(tr("Stations that have been silent for ten times their usual gap. Their readings still count, "
                           "unless Engine ▸ Expiry or --expire withdraws them."));
    m_drops->setToolTip(
        tr("Dropped updates were late, stamped in the future, refused for lack of memory, or in a damaged recording. "
           "Skipped rows could not be read. Select a source to see its first few."));
    display({});
}

QLabel* StatusBar::addField(const QString& name, int stretch)
{
    auto* const field = new QLabel;
    field->setObjectName(name);
    field->setTextFormat(Qt::PlainText);
    field->setContentsMargins(8, 0, 8, 0);
    addPermanentWidget(field, stretch);
    return field;
}

void StatusBar::addFilterButton(Monitor& monitor, SourceCommands& commands)
{
    auto* const button = new QToolButton;
    button->setObjectName("clearFilter");
    button->setText(tr("Clear the filter"));
    insertPermanentWidget(1, button);
    button->hide();
    connect(button, &QToolButton::clicked, &commands, &SourceCommands::clearFilters);
    connect(&monitor, &Monitor::frame, button, [button](const Snapshot& snapshot) {
        const QString filter = filterText(snapshot.sources);
        button->setVisible(!filter.isEmpty());
        button->setToolTip(plainToolTip(tr("%1. A click restarts the source without that filter.").arg(filter)));
    });
}

void StatusBar::showBackend(const BackendInfo& backend)
{
    m_reason = backend.reason;
    if (backend.device.empty()) {
        m_backend->setText(tr("Looking for a GPU. The first time, its driver may have to compile the kernels."));
        return;
    }
    // The reason comes before the device, which is cut off first in a narrow window.
    m_backend->setText(
        QString::fromStdString((backend.onGpu ? "CUDA: " : "CPU: ") + backend.reason + " · " + backend.device));
    m_backend->setToolTip(plainToolTip(QString::fromStdString(backend.description())));
}

void StatusBar::display(const Snapshot& snapshot)
{
    if (const BackendInfo& now = snapshot.backend.info; !now.device.empty() && now.reason != m_reason) {
        showBackend(now);
    }
    const Totals& totals = snapshot.totals;
    const double lagUs = snapshot.performance.empty() ? 0 : snapshot.performance.back().latency.p50Us;
    const bool behind = lagUs > 1e6;
    const bool allStale = totals.staleStations > 0 && totals.staleStations >= totals.stationsHolding;
    if (const Duration silence = snapshot.silence.realTime; silence >= std::chrono::seconds(2)) {
        setField(*m_rate, tr("no update for %1").arg(ageText(toSeconds(silence))), allStale);
    } else {
        setField(*m_rate,
                 tr("%1 updates/s").arg(countText(std::llround(snapshot.updatesPerSecond))) +
                     (behind ? tr(", %1 behind").arg(latencyText(lagUs)) : ""),
                 behind);
    }
    setField(*m_stations, (snapshot.expiry ? tr("%1 of ").arg(countText(totals.stationsHolding)) : "") +
                              countText(totals.stations, "station"));
    // Expiry takes effect with an update, so it is no cure for a fleet that is silent as a whole.
    const bool suggestExpiry = totals.staleStations > 0 && !allStale && !snapshot.expiry;
    setField(*m_stale,
             tr("%1 stale").arg(countText(totals.staleStations)) + (suggestExpiry ? tr(" (try --expire)") : ""),
             suggestExpiry || allStale);
    setField(*m_held, countText(totals.readingsHeld, "reading"));
    setField(*m_drops,
             tr("%1 dropped, %2 skipped").arg(countText(totals.losses.dropped), countText(totals.losses.skipped)) +
                 (totals.refused > 0 ? tr(" (--memory is full)") : ""),
             totals.losses.dropped + totals.losses.skipped > 0);
}

} // namespace tidemark
