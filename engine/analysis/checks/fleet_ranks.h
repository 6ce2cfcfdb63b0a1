#pragma once

#include <cstddef>
#include <vector>

namespace tidemark {

/// The stations' current medians in order. They are kept in short sorted runs, so that a change moves only a few
/// hundred bytes however large the fleet is.
class FleetRanks {
public:
    void insert(double median);
    /// Does nothing if the median is not there.
    void erase(double median);

    std::size_t size() const { return m_size; }
    /// For rank < size().
    double at(std::size_t rank) const;
    /// From 0 to 100: the share of the medians that are below this one, with those that equal it counted half.
    float percentileOf(double median) const;

private:
    std::size_t countBelow(double limit) const;
    std::size_t runFor(double median) const;
    void countIn(std::size_t run, std::ptrdiff_t change);
    void recount();

    std::vector<std::vector<double>> m_runs;
    /// The last median of each run.
    std::vector<double> m_highest;
    /// The runs' sizes, as a Fenwick tree that starts at 1.
    std::vector<std::ptrdiff_t> m_sizes;
    std::size_t m_size = 0;
};

} // namespace tidemark
