#include "engine/pipeline/intake/intake.h"

#include "engine/index/pass_limits.h"

#include <algorithm>

namespace tidemark {

SourceRunner* Intake::find(SourceId id) const
{
    const auto found = std::ranges::find(m_sources, id, &SourceRunner::id);
    return found == m_sources.end() ? nullptr : found->get();
}

void Intake::put(std::unique_ptr<SourceRunner> source)
{
    if (const auto old = std::ranges::find(m_sources, source->id(), &SourceRunner::id); old != m_sources.end()) {
        keepCountsOf(**old);
        *old = std::move(source);
    } else {
        m_sources.push_back(std::move(source));
    }
}

void Intake::remove(SourceId id)
{
    if (const auto old = std::ranges::find(m_sources, id, &SourceRunner::id); old != m_sources.end()) {
        keepCountsOf(**old);
        m_sources.erase(old);
    }
}

void Intake::keepCountsOf(const SourceRunner& source)
{
    m_receivedByRemoved += source.received();
    m_lossesOfRemoved += source.losses();
}

void Intake::forgetFleetIds() const
{
    std::ranges::for_each(m_sources, &SourceRunner::forgetFleetIds);
}

SourceRunner* Intake::nextReady() const
{
    for (std::size_t turn = m_turn; turn < m_turn + m_sources.size(); ++turn) {
        if (SourceRunner& source = *m_sources[turn % m_sources.size()]; source.feed().untaken() > 0) {
            return &source;
        }
    }
    return nullptr;
}

void Intake::passTurn(const SourceRunner& served)
{
    m_turn = std::ranges::find(m_sources, served.id(), &SourceRunner::id) - m_sources.begin() + 1;
}

std::span<const Step> Intake::waiting(SourceRunner& source, std::size_t limit) const
{
    if (m_briefBatches) {
        // A GPU's full batch takes longer than this if the host has much to do, as for the checks of a large fleet.
        // The sources share the time, so that a live source's wait for its turn does not grow with their number.
        constexpr std::chrono::milliseconds halfAFrame{16};
        const std::size_t passes = m_batchTime.itemsIn(halfAFrame) / maxPassUpdates / m_sources.size();
        limit = std::min(limit, std::max<std::size_t>(passes, 1) * maxPassUpdates);
    }
    const std::span<const Step> steps = source.feed().waiting(limit);
    if (steps.size() <= maxPassUpdates) {
        return steps;
    }
    // The stages overlap only on different batches, so the feeds that are in use must hold several between them.
    constexpr std::size_t leastBatches = 4;
    const std::size_t inUse = std::ranges::count_if(m_sources, [](const auto& one) { return !one->feed().empty(); });
    const std::size_t readings = std::max(steps.back().header.offset - steps.front().header.offset, 1U);
    const std::size_t feedHolds =
        std::min(Feed::updateCapacity, source.feed().readingsOf(steps).size() * steps.size() / readings);
    const std::size_t passes = (feedHolds * inUse / leastBatches + maxPassUpdates / 2) / maxPassUpdates;
    return steps.first(std::min(steps.size(), std::max<std::size_t>(passes, 1) * maxPassUpdates));
}

void Intake::release(SourceRunner& source, std::span<const Step> taken, std::size_t updates, Instant started)
{
    if (taken.empty()) {
        return;
    }
    m_applied += updates;
    source.countApplied(updates, taken.back().position);
    source.feed().release(taken.size());
    if (taken.size() >= maxPassUpdates / 2) { // The time of a smaller batch is mostly fixed costs.
        m_batchTime.spent(started, m_clock.now(), taken.size());
    }
}

bool Intake::done() const
{
    return allEnded() || std::ranges::any_of(m_sources, &SourceRunner::failed);
}

bool Intake::allEnded() const
{
    return std::ranges::all_of(m_sources, &SourceRunner::ended);
}

bool Intake::anyDeaf() const
{
    return std::ranges::any_of(m_sources, &SourceRunner::isDeaf);
}

std::span<const SourceWait> Intake::takeWaits()
{
    m_waits.clear();
    for (const auto& source : m_sources) {
        if (source->isLive()) {
            m_waits.push_back({source->id(), source->takeTimeHeldUp()});
        }
    }
    return m_waits;
}

Instant Intake::oldestWaitingBeside(const SourceRunner& served) const
{
    Instant oldest = Instant::max();
    for (const auto& source : m_sources) {
        if (source.get() != &served && source->isLive() && source->feed().untaken() > 0) {
            oldest = std::min(oldest, source->feed().waiting(1).front().since);
        }
    }
    return oldest;
}

bool Intake::anyLive() const
{
    return std::ranges::any_of(m_sources, [](const auto& source) { return source->isLive() && !source->ended(); });
}

bool Intake::anyHeldUp() const
{
    return std::ranges::any_of(m_sources, [](const auto& source) {
        return source->isDeaf() || (source->isLive() && !source->feed().empty());
    });
}

std::vector<SourceStatus> Intake::statuses() const
{
    std::vector<SourceStatus> statuses(m_sources.size());
    std::ranges::transform(m_sources, statuses.begin(), &SourceRunner::status);
    return statuses;
}

std::uint64_t Intake::received() const
{
    std::uint64_t received = m_receivedByRemoved;
    for (const auto& source : m_sources) {
        received += source->received();
    }
    return received;
}

Losses Intake::losses() const
{
    Losses losses = m_lossesOfRemoved;
    for (const auto& source : m_sources) {
        losses += source->losses();
    }
    return losses;
}

} // namespace tidemark
