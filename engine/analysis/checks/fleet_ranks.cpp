#include "engine/analysis/checks/fleet_ranks.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace tidemark {
namespace {

constexpr std::size_t longestRun = 256;

std::ptrdiff_t signedOf(std::size_t index)
{
    return static_cast<std::ptrdiff_t>(index);
}

/// As std::lower_bound, but without branches: which way a search turns cannot be predicted.
std::size_t countLess(const std::vector<double>& sorted, double limit)
{
    std::size_t first = 0;
    for (std::size_t left = sorted.size(); left > 1; left -= left / 2) {
        first += static_cast<std::size_t>(sorted[first + left / 2 - 1] < limit) * (left / 2);
    }
    return first + (first < sorted.size() && sorted[first] < limit ? 1 : 0);
}

} // namespace

/// Returns the first run whose highest median is not below this one, or the number of runs.
std::size_t FleetRanks::runFor(double median) const
{
    return countLess(m_highest, median);
}

void FleetRanks::insert(double median)
{
    if (m_size++ == 0) {
        m_runs = {{median}};
        recount();
        return;
    }
    const std::size_t which = std::min(runFor(median), m_runs.size() - 1);
    std::vector<double>& run = m_runs[which];
    run.insert(run.begin() + signedOf(countLess(run, median)), median);
    m_highest[which] = run.back();
    countIn(which, 1);
    if (run.size() > longestRun) {
        std::vector<double> upper(run.begin() + longestRun / 2, run.end());
        run.resize(longestRun / 2);
        m_runs.insert(m_runs.begin() + signedOf(which) + 1, std::move(upper));
        recount();
    }
}

void FleetRanks::erase(double median)
{
    const std::size_t which = runFor(median);
    if (which == m_runs.size()) {
        return;
    }
    std::vector<double>& run = m_runs[which];
    const std::size_t place = countLess(run, median);
    if (run[place] != median) {
        return;
    }
    run.erase(run.begin() + signedOf(place));
    --m_size;
    if (run.empty()) {
        m_runs.erase(m_runs.begin() + signedOf(which));
        recount();
    } else {
        m_highest[which] = run.back();
        countIn(which, -1);
    }
}

void FleetRanks::countIn(std::size_t run, std::ptrdiff_t change)
{
    for (std::size_t node = run + 1; node < m_sizes.size(); node += node & (~node + 1)) {
        m_sizes[node] += change;
    }
}

void FleetRanks::recount()
{
    m_highest.resize(m_runs.size());
    m_sizes.assign(m_runs.size() + 1, 0);
    for (std::size_t run = 0; run < m_runs.size(); ++run) {
        m_highest[run] = m_runs[run].back();
        countIn(run, std::ssize(m_runs[run]));
    }
}

double FleetRanks::at(std::size_t rank) const
{
    std::size_t run = 0;
    for (std::size_t stride = std::bit_floor(m_runs.size()); stride > 0; stride /= 2) {
        if (run + stride < m_sizes.size() && m_sizes[run + stride] <= signedOf(rank)) {
            run += stride;
            rank -= static_cast<std::size_t>(m_sizes[run]);
        }
    }
    return m_runs[run][rank];
}

std::size_t FleetRanks::countBelow(double limit) const
{
    const std::size_t which = runFor(limit);
    if (which == m_runs.size()) {
        return m_size;
    }
    std::ptrdiff_t count = signedOf(countLess(m_runs[which], limit));
    for (std::size_t node = which; node > 0; node &= node - 1) {
        count += m_sizes[node];
    }
    return static_cast<std::size_t>(count);
}

float FleetRanks::percentileOf(double median) const
{
    const std::size_t upTo = countBelow(std::nextafter(median, std::numeric_limits<double>::infinity()));
    return static_cast<float>(50.0 * static_cast<double>(countBelow(median) + upTo) / static_cast<double>(m_size));
}

} // namespace tidemark
