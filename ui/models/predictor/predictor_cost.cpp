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

/// More digits would be noise.
double toTwoDigits(double number)
{
    const double step = std::pow(10, std::floor(std::log10(number)) - 1);
    return std::round(number / step) * step;
}

QString costText(double microseconds)
{
    return latencyText(toTwoDigits(microseconds));
}

QString allowedRateText(double microseconds)
{
    const double rate = toTwoDigits(1e6 / microseconds);
    return rate < 100 ? numberText(rate, 2) : countText(std::llround(rate));
}

bool areAlike(double a, double b)
{
    return std::max(a, b) <= std::min(a, b) * 1.25;
}

} // namespace

void PredictorCost::update(const Snapshot& snapshot)
{
    const PredictionStatus& status = snapshot.prediction;
    const bool awaited = !status.settings.predictor.empty() && (status.compiling || status.predictorError.empty());
    const Conditions now{status.running.textHash, awaited && !status.running.textHash, status.settings.every,
                         status.settings.checks, snapshot.backend.info.onGpu};
    const Mark mark{status.work, snapshot.totals.seconds, static_cast<double>(snapshot.totals.readingsHeld)};
    if (m_conditions != now) {
        if (m_conditions && (m_conditions->checks != now.checks || m_conditions->onGpu != now.onGpu)) {
            m_alone.reset();
        }
        m_withPredictor.reset();
        m_conditions = now;
        m_marks = {mark};
    } else if (!now.awaitsVersion && mark.seconds >= m_marks.back().seconds + 1 &&
               mark.work.updates > m_marks.back().work.updates && mark.work.time > m_marks.back().work.time) {
        (now.version ? m_withPredictor : m_alone) = addMark(mark);
    }
}

PredictorCost::Figure PredictorCost::addMark(const Mark& mark)
{
    constexpr std::size_t mostMarks = 10;
    while (m_marks.size() > mostMarks ||
           (m_marks.size() > 1 && !areAlike(m_marks.front().readingsHeld, mark.readingsHeld))) {
        m_marks.pop_front();
    }
    m_marks.push_back(mark);
    const UpdateWork& start = m_marks.front().work;
    const auto updates = static_cast<double>(mark.work.updates - start.updates);
    const std::chrono::duration<double, std::micro> time = mark.work.time - start.time;
    return {time.count() / updates, updates / static_cast<double>(mark.work.batches - start.batches),
            mark.readingsHeld};
}

QString PredictorCost::text() const
{
    const bool runs = m_conditions && m_conditions->version;
    const std::optional<Figure>& figure = runs ? m_withPredictor : m_alone;
    if (!figure) {
        return QObject::tr("The cost per update shows once updates have come for a second.");
    }
    const QString cost = QObject::tr("%1 an update, %2, which allows %3 updates a second.")
                             .arg(costText(figure->microseconds), batchSizeText(figure->batchSize),
                                  allowedRateText(figure->microseconds));
    return runs ? QObject::tr("Index and predictor: %1 %2").arg(cost, comparison(*figure))
                : QObject::tr("The index alone: %1").arg(cost);
}

QString PredictorCost::comparison(const Figure& both) const
{
    if (!m_alone) {
        return QObject::tr("To compare it with the index alone, stop the predictor for a few seconds.");
    }
    const QString alone = costText(m_alone->microseconds);
    if (!areAlike(both.readingsHeld, m_alone->readingsHeld)) {
        return QObject::tr("The index alone took %1, but held %2.")
            .arg(alone, countText(std::llround(m_alone->readingsHeld), "reading"));
    }
    if (!areAlike(both.batchSize, m_alone->batchSize)) {
        return QObject::tr("The index alone took %1, but %2.").arg(alone, batchSizeText(m_alone->batchSize));
    }
    // The figure varies from one second to the next, so a small difference says nothing.
    if (both.microseconds < m_alone->microseconds * 1.2) {
        return QObject::tr("The index alone took %1, so the predictor adds too little to tell.").arg(alone);
    }
    return QObject::tr("The index alone took %1, so the predictor adds about %2.")
        .arg(alone, costText(both.microseconds - m_alone->microseconds));
}

} // namespace tidemark
