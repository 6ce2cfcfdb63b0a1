#include "ui/models/predictor/predictor_cost.h"

#include "ui/models/display_text.h"

#include <QObject>

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

QString batchSizeText(double size)
{
    return size < 1.05
               ? QObject::tr("one update at a time")
               : QObject::tr("in batches of %1").arg(size < 10 ? numberText(size, 2) : countText(std::llround(size)));
}

QString allowedRateText(double microseconds)
{
    const double rate = 1e6 / microseconds;
    const double step = std::pow(10, std::floor(std::log10(rate)) - 1);
    return rate < 100 ? numberText(rate, 2) : countText(std::llround(std::round(rate / step) * step));
}

bool withinFactor(double a, double b, double factor)
{
    return std::max(a, b) <= std::min(a, b) * factor;
}

} // namespace

void PredictorCost::update(const Snapshot& snapshot)
{
    const PredictionStatus& status = snapshot.prediction;
    const Conditions now{status.running.textHash, !status.settings.predictor.empty(), status.settings.every,
                         status.settings.checks, snapshot.backend.info.onGpu};
    const auto updates = static_cast<double>(status.work.updates - m_workAtStart.updates);
    const std::chrono::duration<double, std::micro> time = status.work.time - m_workAtStart.time;
    if (m_conditions != now) {
        if (m_conditions && (m_conditions->checks != now.checks || m_conditions->onGpu != now.onGpu)) {
            m_alone.reset();
        }
        m_withPredictor.reset();
        m_conditions = now;
    } else if (snapshot.totals.seconds < m_startSeconds + 1 || updates == 0 || time.count() <= 0) {
        return;
    } else if (now.version || !now.hasPredictor) { // Otherwise the compiler may be competing with the index.
        (now.version ? m_withPredictor : m_alone) =
            Figure{time.count() / updates, updates / static_cast<double>(status.work.batches - m_workAtStart.batches),
                   static_cast<double>(snapshot.totals.readingsHeld)};
    }
    m_workAtStart = status.work;
    m_startSeconds = snapshot.totals.seconds;
}

QString PredictorCost::text() const
{
    const bool runs = m_conditions && m_conditions->version;
    const std::optional<Figure>& figure = runs ? m_withPredictor : m_alone;
    if (!figure) {
        return QObject::tr("The cost per update shows once updates have come for a second.");
    }
    const QString cost = QObject::tr("%1 an update, %2, which allows %3 updates a second.")
                             .arg(latencyText(figure->microseconds), batchSizeText(figure->batchSize),
                                  allowedRateText(figure->microseconds));
    return runs ? QObject::tr("Index and predictor: %1 %2").arg(cost, comparison(*figure))
                : QObject::tr("The index alone: %1").arg(cost);
}

QString PredictorCost::comparison(const Figure& both) const
{
    if (!m_alone) {
        return QObject::tr("To compare it with the index alone, stop the predictor for a few seconds.");
    }
    const QString alone = latencyText(m_alone->microseconds);
    if (!withinFactor(both.readingsHeld, m_alone->readingsHeld, 1.25)) {
        return QObject::tr("The index alone took %1, but held %2.")
            .arg(alone, countText(std::llround(m_alone->readingsHeld), "reading"));
    }
    if (!withinFactor(both.batchSize, m_alone->batchSize, 1.25)) {
        return QObject::tr("The index alone took %1, but %2.").arg(alone, batchSizeText(m_alone->batchSize));
    }
    // The figure varies from one second to the next, so a small difference says nothing.
    if (both.microseconds < m_alone->microseconds * 1.2) {
        return QObject::tr("The index alone took %1, so the predictor adds too little to tell.").arg(alone);
    }
    return QObject::tr("The index alone took %1, so the predictor adds about %2.")
        .arg(alone, latencyText(both.microseconds - m_alone->microseconds));
}

} // namespace tidemark
