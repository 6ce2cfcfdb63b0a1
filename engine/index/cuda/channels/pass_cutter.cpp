#include "engine/index/cuda/channels/pass_cutter.h"

#include "engine/index/pass_limits.h"

#include <algorithm>
#include <ranges>

namespace tidemark {
namespace {

/// It bounds the plan and the answers.
constexpr std::size_t mostUpdatesInAll = 65'536;

bool bringsReadings(const UpdateHeader& update)
{
    return update.count > 0;
}

} // namespace

void PassCutter::start(std::span<const CountedPart> parts, Limits limits, bool inPlace)
{
    m_limits = limits;
    m_inPlace = inPlace;
    m_end = 0;
    m_rests.clear();
    for (const CountedPart& part : parts) {
        m_rests.push_back({&part, 0, static_cast<std::uint32_t>(part.batch.updates.size())});
        const auto backwards = std::views::reverse(part.batch.updates);
        if (const auto last = std::ranges::find_if(backwards, bringsReadings); last != backwards.end()) {
            m_end = std::max(m_end, std::size_t{last->offset} + last->count);
        }
    }
}

/// The stretches are of equal length, since each pass walks its channels' arrays however little it brings. One ends
/// early where a part has as many updates as it may, so that the parts keep step and no reading is uploaded twice.
PassCutter::Stretch PassCutter::nextStretch() const
{
    Stretch stretch{m_end, m_end};
    for (const Cut& rest : m_rests) {
        const std::span<const UpdateHeader> updates = rest.updates();
        if (const auto first = std::ranges::find_if(updates, bringsReadings); first != updates.end()) {
            stretch.start = std::min<std::size_t>(stretch.start, first->offset);
        }
        if (updates.size() > maxPassUpdates && bringsReadings(updates[maxPassUpdates])) {
            stretch.end = std::min<std::size_t>(stretch.end, updates[maxPassUpdates].offset);
        }
    }
    const std::size_t left = m_end - stretch.start;
    const std::size_t passes = left / m_limits.readings + 1;
    stretch.end = std::min(stretch.end, stretch.start + left / passes + 1);
    return stretch;
}

void PassCutter::cutNext(Pass& pass)
{
    const Stretch stretch = m_inPlace ? nextStretch() : Stretch();
    std::size_t readings = 0;
    const auto fits = [&](const UpdateHeader& update) {
        if (!m_inPlace) {
            return readings == 0 || readings + update.count <= m_limits.readings;
        }
        return update.offset == stretch.start ||
               (update.offset < stretch.end && update.offset - stretch.start + update.count <= m_limits.readings);
    };

    pass.cuts.clear();
    pass.start = pass.end = static_cast<std::uint32_t>(stretch.start);
    std::size_t keys = 0;
    std::size_t updates = 0;
    for (Cut& rest : m_rests) {
        Cut cut{rest.part, rest.first};
        std::uint32_t end = pass.end;
        for (const UpdateHeader& update : rest.updates().first(std::min(rest.count, maxPassUpdates))) {
            if (bringsReadings(update)) {
                if (!fits(update)) {
                    break;
                }
                end = std::max(end, update.offset + update.count);
            }
            ++cut.count;
            cut.freshCount += update.count;
            readings += update.count;
        }
        if (cut.count == 0) {
            continue;
        }
        // The table of deaths has an entry for each station, which takes far less room than a key.
        keys += cut.mergedCount() + rest.part->stations / 8;
        updates += cut.count;
        if (!pass.cuts.empty() && (keys > m_limits.keys || updates > mostUpdatesInAll)) {
            break;
        }
        pass.cuts.push_back(cut);
        pass.end = end;
        rest.first += cut.count;
        rest.count -= cut.count;
    }
    std::erase_if(m_rests, [](const Cut& rest) { return rest.count == 0; });
}

} // namespace tidemark
