#include "ui/plots/parts/time_tickers.h"

#include "ui/models/display_text.h"

#include <qcustomplot.h>

namespace tidemark {
namespace {

/// Chooses the format of the labels by the length of the range.
class DataTimeTicker final : public QCPAxisTickerDateTime {
protected:
    double getTickStep(const QCPRange& range) override
    {
        const double span = range.size();
        constexpr double day = 86'400;
        setDateTimeFormat(span < 10        ? "hh:mm:ss.zzz"
                          : span < 600     ? "hh:mm:ss"
                          : span < 6 * day ? "d MMM hh:mm"
                                           : "d MMM yyyy");
        return std::max(QCPAxisTickerDateTime::getTickStep(range), 0.001);
    }

    /// Puts the ticks at round times in the zone of the labels.
    QVector<double> createTickVector(double step, const QCPRange& range) override
    {
        const QDateTime middle = QDateTime::fromSecsSinceEpoch(std::llround(range.center()), dateTimeSpec());
        mTickOrigin = -middle.offsetFromUtc();
        return QCPAxisTickerDateTime::createTickVector(step, range);
    }
};

class RunningTimeTicker final : public QCPAxisTickerTime {
protected:
    double getTickStep(const QCPRange& range) override
    {
        setTimeFormat(range.size() < 5 ? "%m:%s.%z" : "%m:%s");
        return std::max(QCPAxisTickerTime::getTickStep(range), 0.001);
    }
};

} // namespace

void labelTimeAxis(QCPAxis& axis, TimeAxis kind, bool local)
{
    if (kind == TimeAxis::Running) {
        axis.setTicker(QSharedPointer<RunningTimeTicker>::create());
        axis.setLabel(QObject::tr("running time (min:s)"));
        return;
    }
    const auto ticker = QSharedPointer<DataTimeTicker>::create();
    ticker->setDateTimeSpec(local ? Qt::LocalTime : Qt::UTC);
    axis.setTicker(ticker);
    axis.setLabel(local ? QObject::tr("data time (local, %1)").arg(QString::fromUtf8(QTimeZone::systemTimeZoneId()))
                        : QObject::tr("data time (UTC)"));
}

QString keyText(double key, double span, TimeAxis kind, bool local)
{
    if (kind == TimeAxis::Running) {
        const double minutes = std::floor(std::max(key, 0.0) / 60);
        return QString("%1:%2").arg(minutes, 2, 'f', 0, '0').arg(std::max(key, 0.0) - minutes * 60, 4, 'f', 1, '0');
    }
    const double unit = span > 600 ? 1 : (span > 0.5 ? 1e-3 : 1e-6);
    return timeText(Time(Duration(std::llround(key / unit) * std::llround(unit * 1e9))), local);
}

} // namespace tidemark
