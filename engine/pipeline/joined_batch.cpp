#include "engine/pipeline/joined_batch.h"

#include "engine/pipeline/batch_memory.h"

#include <algorithm>

namespace tidemark {
namespace {

std::size_t bytesOf(const AdmittedBatch& part)
{
    return readingsIn(part.headers) * bytesPerReading(part.readings.width());
}

} // namespace

JoinedBatch::JoinedBatch(const Backend& backend) : m_memory(allocateBatchMemory(backend, capacityBytes / sizeof(float)))
{
}

bool JoinedBatch::isSmall(const AdmittedBatch& part)
{
    return part.windows == nullptr && part.headers.size() <= mostStepsOfAPart && bytesOf(part) <= mostBytesOfAPart;
}

void JoinedBatch::clear()
{
    m_readings = 0;
    m_headers.clear();
    m_parts.clear();
    m_answer.calls.clear();
}

bool JoinedBatch::add(const AdmittedBatch& part, IndexAnswer& answer)
{
    if (m_parts.empty()) {
        m_width = part.readings.width();
    }
    if (!isSmall(part) || part.readings.width() != m_width ||
        m_readings * bytesPerReading(m_width) + bytesOf(part) > capacityBytes) {
        return false;
    }
    for (const PredictorCall& call : answer.calls) {
        m_answer.calls.push_back({m_headers.size() + call.update, call.time});
    }
    const ReadingRoom room(m_memory.get(), capacityBytes / bytesPerReading(m_width), m_width);
    for (const UpdateHeader& update : part.headers) {
        std::ranges::copy(part.batch().readingsOf(update).bytes(),
                          room.subspan(m_readings, update.count).bytes().begin());
        m_headers.push_back({update.station, m_readings, update.count});
        m_readings += update.count;
    }
    m_parts.push_back({part.headers.size(), &answer});
    return true;
}

void JoinedBatch::shareOutAnswer() const
{
    const Results& all = m_answer.results;
    const std::size_t outputs = m_answer.predicted.size() / std::max<std::size_t>(m_headers.size(), 1);
    const std::size_t medians = all.stationMedians.empty() ? 0 : 1;
    std::size_t first = 0;
    for (const auto& [steps, answer] : m_parts) {
        const std::span counts = std::span(all.counts).subspan(first, steps);
        const std::span predicted = std::span(m_answer.predicted).subspan(first * outputs, steps * outputs);
        Results& own = answer->results;
        own.counts.assign(counts.begin(), counts.end());
        own.values.assign(all.values.view().subspan(first * all.width, steps * all.width));
        own.width = all.width;
        own.transfers = all.transfers;
        own.stationMedians.assign(all.stationMedians.view().subspan(first * medians, steps * medians));
        answer->predicted.assign(predicted.begin(), predicted.end());
        answer->started = m_answer.started;
        answer->answered = m_answer.answered;
        first += steps;
    }
}

} // namespace tidemark
