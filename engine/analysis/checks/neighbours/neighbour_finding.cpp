#include "engine/analysis/checks/neighbours/neighbour_finding.h"

#include "engine/analysis/rounded_to.h"

#include <fmt/format.h>

#include <cmath>

namespace tidemark {

std::string NeighbourFinding::describe(const StationNames::View& names) const
{
    const double rough = roundedTo(std::abs(amount), 3);
    const std::size_t others = neighbours - named.size();
    const std::string who =
        others == 0 ? fmt::format("{}, {} and {}", names[named[0]], names[named[1]], names[named[2]])
                    : fmt::format("{}, {}, {} and {} more", names[named[0]], names[named[1]], names[named[2]], others);
    return isChange ? fmt::format("about {} {} than usual against its neighbours {}", rough,
                                  amount > 0 ? "higher" : "lower", who)
                    : fmt::format("about {} {} its neighbours {}", rough, amount > 0 ? "above" : "below", who);
}

} // namespace tidemark
