#include "engine/formats/netcdf/profile_joiner.h"

#include "engine/core/batch.h"
#include "engine/core/input_error.h"
#include "engine/core/text.h"

#include <map>

namespace tidemark {

void ProfileJoiner::add(const Row& row, std::size_t number, std::string_view scheme, const std::string& cycle)
{
    constexpr std::size_t usualBytes = std::size_t{8} << 20;
    if (m_heldBytes > usualBytes) {
        const Profile& last = m_held.back();
        const bool ofSameReport =
            row.station == last.station() && (row.time == last.time() || (!cycle.empty() && cycle == last.cycle));
        if (!ofSameReport || m_heldBytes > 2 * usualBytes) {
            finish();
        }
    }
    constexpr std::string_view primary = "Primary";
    m_held.push_back(
        {HeldRow(row, number), scheme.empty() ? "" : cycle, sameName(scheme.substr(0, primary.size()), primary)});
    m_heldBytes += m_held.back().bytes();
}

/// A cycle may have two primary profiles, one of the descent and one of the ascent. So a further profile joins the one
/// of its time, or else the last of its cycle before it, or else the first after it.
void ProfileJoiner::join()
{
    std::map<std::pair<std::string_view, Time>, Profile*> byTime;
    std::map<std::pair<std::string_view, std::string_view>, Profile*> byCycle;
    const auto lead = [&](Profile& profile) {
        byTime[{profile.station(), profile.time()}] = &profile;
        if (!profile.cycle.empty()) {
            byCycle[{profile.station(), profile.cycle}] = &profile;
        }
    };
    std::ranges::for_each(m_held.rbegin(), m_held.rend(), [&](Profile& profile) {
        if (profile.primary) {
            lead(profile);
        }
    });
    for (Profile& profile : m_held) {
        Profile* const ofTime = byTime[{profile.station(), profile.time()}];
        Profile* const main = ofTime != nullptr ? ofTime : byCycle[{profile.station(), profile.cycle}];
        profile.joined = !profile.primary && main != nullptr &&
                         main->row().readings.size() + profile.row().readings.size() <= maxUpdateReadings;
        if (profile.joined) {
            main->append(profile);
        } else {
            lead(profile);
        }
    }
}

void ProfileJoiner::finish()
{
    join();
    for (const Profile& profile : m_held) {
        if (profile.joined) {
            continue;
        }
        m_number = profile.line();
        try {
            m_sink.row(profile.row());
        } catch (const BadRow& bad) {
            if (profile.row().readings.anyFinite()) {
                m_sink.badRow(m_number, bad.what());
            }
        }
    }
    m_held.clear();
    m_heldBytes = 0;
}

} // namespace tidemark
