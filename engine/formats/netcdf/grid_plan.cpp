#include "engine/formats/netcdf/grid_plan.h"

#include "engine/core/batch.h"
#include "engine/core/input_error.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

/// The grid is loaded about this many values at a time.
constexpr double placesAtOnce = 1 << 18;

} // namespace

GridPlan::GridPlan(const NetcdfFile& file, const NetcdfRoles& roles) : whole(file.wholeOf(roles.grid()))
{
    for (std::size_t axis = 0; axis < whole.count.size(); ++axis) {
        const auto along = [axis](const std::optional<NetcdfColumn>& column) {
            return column && column->runsAlong(axis);
        };
        const bool ofRows =
            along(roles.time) ||
            std::ranges::any_of(roles.station, [axis](const NetcdfColumn& name) { return name.runsAlong(axis); }) ||
            (axis == 0 && !roles.time && roles.station.empty());
        (ofRows ? rowAxes : readingAxes).push_back(axis);
        placesOfRow *= ofRows ? 1 : static_cast<double>(whole.count[axis]);
    }
    if (placesOfRow * static_cast<double>(roles.values.size()) > maxUpdateReadings) {
        throw InputError(
            fmt::format("{} has more than the limit of {} readings at one time", roles.grid().name, maxUpdateReadings));
    }
    if (volumeOf(whole.count) > 0) {
        block = blockShape(file.chunksOf(roles.grid()).shape, roles.time);
        part = grownFrom(rowShape(), block, placesAtOnce / placesOfRow);
    }
}

Shape GridPlan::rowShape() const
{
    Shape shape = whole.count;
    for (const std::size_t axis : rowAxes) {
        shape[axis] = 1;
    }
    return shape;
}

Shape GridPlan::blockShape(const Shape& chunk, const std::optional<NetcdfColumn>& time) const
{
    Shape unit = rowShape();
    if (!chunk.empty() && !rowAxes.empty()) {
        Shape band = whole.count;
        band[rowAxes.front()] = std::min(chunk[rowAxes.front()], band[rowAxes.front()]);
        for (const std::size_t axis : rowAxes) {
            unit[axis] = std::min(chunk[axis], whole.count[axis]);
        }
        unit = needsOrderOfFile(band, unit, time) ? band : unit;
    }
    return grownFrom(unit, whole.count, placesAtOnce / volumeOf(unit));
}

/// Blocks that do not span the later axes change the order of the rows. Rows without times need their order. Where
/// each station has times of its own, it decides between equal times, and is kept if that costs little.
bool GridPlan::needsOrderOfFile(const Shape& band, const Shape& unit, const std::optional<NetcdfColumn>& time) const
{
    if (!time) {
        return true;
    }
    constexpr double fewChunks = 1024;
    const auto timeAxes = std::ranges::count_if(rowAxes, [&](auto axis) { return time->runsAlong(axis); });
    return timeAxes > 1 && volumeOf(band) <= 16 * placesAtOnce && volumeOf(band) <= fewChunks * volumeOf(unit);
}

} // namespace tidemark
