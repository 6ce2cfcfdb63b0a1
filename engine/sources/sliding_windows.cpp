#include "engine/sources/sliding_windows.h"

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

std::size_t countMissing(Readings readings)
{
    return readings.visit(
        [](auto all) { return std::ranges::count_if(all, [](auto one) { return !std::isfinite(one); }); });
}

} // namespace

SlidingWindows::Result SlidingWindows::add(const Update& update, std::size_t length)
{
    if (m_limits.precision != Precision::Single || !update.readings.isWide()) {
        return addRounded(update, length);
    }
    m_rounded.resize(update.readings.size(), Width::Narrow).fill(update.readings);
    Update rounded = update;
    rounded.readings = m_rounded;
    return addRounded(rounded, length);
}

void SlidingWindows::restore(std::string_view station, const Resumption::Series& saved, std::size_t length)
{
    const bool isNew = !m_byName.contains(station);
    Window& window = *windowOf(station);
    if (isNew) {
        window.sender.setUnknownPast(saved.last);
        window.heard = m_clock = std::max(m_clock, saved.last);
    }
    m_values -= window.values.size();
    window.values = {};
    window.values.slide(saved.values, length);
    m_values += window.values.size();
}

SlidingWindows::Result SlidingWindows::addRounded(const Update& update, std::size_t length)
{
    const std::size_t missing = countMissing(update.readings);
    if (missing > 0 && missing == update.readings.size()) {
        return {update.readings};
    }
    const auto window = windowOf(withoutGroup(update.station));
    const Order order = update.arrival && update.time
                            ? m_lateUpdates.judge(window->sender, *update.time, update.identities.front(),
                                                  *update.arrival, update.catchingUp)
                            : Order::Undecided;
    if (order == Order::Late) {
        if (window->sender.disprovesStep(*update.time, *update.arrival)) { // The engine does the same.
            const LateUpdates::Newest newest = window->sender.undoStep();
            m_values = m_values - window->values.size() + newest.readings.size();
            window->values = {};
            window->values.slide(newest.readings, newest.readings.size());
        }
        return {update.readings, order};
    }
    if (order == Order::SteppedBack) {
        window->sender.followStep(*update.time, *update.arrival, window->values.readings());
    }
    m_clock = std::max(m_clock, std::min(update.time.value_or(Time::max()), update.arrival.value_or(Time::max())));
    window->heard = m_clock;
    moveToEnd(window, update.readings.empty());

    const std::size_t before = window->values.size();
    append(*window, update, length);
    m_values = m_values - before + window->values.size();
    expire();
    const Width width =
        m_limits.precision == Precision::Double ? Width::Wide : std::max(m_width, window->values.width());
    const bool fits =
        update.readings.empty() || (window->values.size() <= before && width == m_width) || forgetUntilItFits(width);
    m_width = fits ? width : m_width;
    const Result result = resultOf(*window, order, missing, fits);
    if (!fits) { // The engine has the same cap, so it will refuse and count this update.
        m_values -= window->values.size();
        window->values.slide({}, before);
        m_values += window->values.size();
        if (before == 0) {
            erase(window);
        }
    }
    return result;
}

SlidingWindows::Result SlidingWindows::resultOf(Window& window, Order order, std::size_t missing, bool fits)
{
    const Readings values = window.values.readings();
    missing = std::min(missing, maxUpdateReadings - values.size());
    if (fits && m_limits.takesWindowViews && window.values.share(m_view)) {
        m_view.missing = static_cast<std::uint32_t>(missing);
        return {values, order, &m_view};
    }
    if (fits && missing == 0) {
        return {values, order};
    }
    m_result.assign(values);
    for (std::size_t i = 0; i < missing; ++i) {
        m_result.add(NAN);
    }
    return {m_result, order};
}

void SlidingWindows::append(Window& window, const Update& update, std::size_t length)
{
    m_added.clear();
    if (update.readings.empty()) {
        window.values = {};
        window.last = Time::min();
    } else if (update.identities.size() > 1) {
        for (std::size_t i = 0; i < update.readings.size(); ++i) {
            if (!isRepeat(window, *update.time, update.identities[i])) {
                m_added.addFinite(update.readings.subspan(i, 1));
            }
        }
    } else if (!update.time || !isRepeat(window, *update.time, update.identities.front())) {
        m_added.addFinite(update.readings);
    }
    if (m_limits.takesWindowViews) { // Nobody cleans a view, so -0 becomes 0 here.
        m_added.resize(m_added.size(), m_added.width()).visit([](auto all) {
            for (auto& reading : all) {
                reading += 0;
            }
        });
    }
    window.values.slide(m_added, length);
}

bool SlidingWindows::isRepeat(Window& window, Time time, std::size_t identity)
{
    constexpr std::size_t mostIdentities = std::size_t{1} << 16; // A sender's clock may be stuck.
    if (time != window.last || window.moreIdentities.size() == mostIdentities) {
        window.last = time;
        window.firstIdentity = identity;
        window.moreIdentities = {};
        return false;
    }
    return identity == window.firstIdentity || !window.moreIdentities.insert(identity).second;
}

SlidingWindows::Windows::iterator SlidingWindows::windowOf(std::string_view station)
{
    if (const auto found = m_byName.find(station); found != m_byName.end()) {
        return found->second;
    }
    const auto window =
        m_holding.insert(m_holding.end(), {.station = std::string(station), .sender = LateUpdates::Sender(station)});
    m_byName.emplace(window->station, window);
    if (SeriesName::isPacked(station)) {
        ++m_windowsOfStation[std::string(SeriesName::unpack(station).station)];
        ++m_variableWindows;
    }
    return window;
}

void SlidingWindows::moveToEnd(Windows::iterator window, bool expired)
{
    Windows& to = expired ? m_expired : m_holding;
    to.splice(to.end(), window->expired ? m_expired : m_holding, window);
    window->expired = expired;
}

void SlidingWindows::expire()
{
    while (m_limits.expiry && !m_holding.empty() && elapsed(m_holding.front().heard, m_clock) > *m_limits.expiry) {
        moveToEnd(m_holding.begin(), true);
    }
    while (m_expired.size() > mostExpiredStations) {
        erase(m_expired.begin());
    }
}

/// Returns false if it does not fit even without the expired stations.
bool SlidingWindows::forgetUntilItFits(Width width)
{
    const auto fits = [this, width] {
        const std::size_t stations = m_byName.size() - m_variableWindows + m_windowsOfStation.size();
        return stations <= maxStations && m_limits.memory.fits(m_byName.size(), m_values, width);
    };
    while (!fits() && !m_expired.empty()) {
        erase(m_expired.begin());
    }
    return fits();
}

void SlidingWindows::erase(Windows::iterator window)
{
    m_values -= window->values.size();
    m_byName.erase(window->station);
    if (SeriesName::isPacked(window->station)) {
        const auto count = m_windowsOfStation.find(std::string(SeriesName::unpack(window->station).station));
        --m_variableWindows;
        if (--count->second == 0) {
            m_windowsOfStation.erase(count);
        }
    }
    (window->expired ? m_expired : m_holding).erase(window);
}

} // namespace tidemark
