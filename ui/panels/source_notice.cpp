#include "ui/panels/source_notice.h"

#include "ui/models/monitor.h"
#include "ui/panels/notice_bar.h"

namespace tidemark {
namespace {

QString troublesText(const SourcesModel& sources, std::span<const int> rows)
{
    constexpr std::size_t mostLines = 3;
    constexpr qsizetype longestLine = 300;
    QStringList lines;
    for (const int row : rows.first(std::min(rows.size(), mostLines))) {
        const QString line = sources.health(row).message(sources.source(row)).simplified();
        lines << (line.size() > longestLine ? line.left(longestLine) + "…" : line);
    }
    if (rows.size() > mostLines) {
        lines << QObject::tr("And %1 more, marked under Sources.").arg(rows.size() - mostLines);
    }
    return lines.join('\n');
}

} // namespace

QWidget* createSourceNotice(Monitor& monitor)
{
    auto* const notice = new NoticeBar(NoticeBar::Tone::Warning);
    notice->setObjectName("sourceTrouble");
    QObject::connect(&monitor, &Monitor::frame, notice, [&monitor, notice, latestTold = Instant::min()]() mutable {
        const SourcesModel& sources = monitor.sources();
        const std::vector<int> rows = sources.troubledRows();
        if (rows.empty()) {
            notice->hide();
            return;
        }
        const Instant latest = sources.health(rows.front()).troubleSince();
        if (latest > latestTold || !notice->isHidden()) {
            latestTold = std::max(latestTold, latest);
            notice->tell(troublesText(sources, rows));
        }
    });
    return notice;
}

} // namespace tidemark
