#include "engine/formats/netcdf/netcdf_reader.h"

#include "engine/core/batch.h"
#include "engine/core/input_error.h"
#include "engine/formats/missing_codes.h"
#include "engine/formats/netcdf/netcdf_roles.h"
#include "engine/formats/row_filter.h"
#include "engine/formats/text/missing_code_detector.h"
#include "engine/formats/time/counted_time.h"

#include <fmt/format.h>

#include <cmath>

namespace tidemark {
namespace {

using Kind = NetcdfFile::Variable::Kind;

CountedTime unitsOfTime(const NetcdfFile::Variable& time)
{
    const std::string calendar = time.attributes.text("calendar");
    const bool proleptic = sameName(calendar, "proleptic_gregorian");
    if (!calendar.empty() && !proleptic && !sameName(calendar, "standard") && !sameName(calendar, "gregorian")) {
        throw InputError(
            fmt::format("{} is in the calendar {}, which has no real dates", time.name, inQuotes(calendar)));
    }
    const std::string units = time.attributes.text("units");
    const std::optional<CountedTime> counted = CountedTime::parse(units, proleptic);
    if (!counted) {
        throw InputError(
            fmt::format("{} has the units {}, and not such as \"days since 1950-01-01\"", time.name, inQuotes(units)));
    }
    return *counted;
}

class NetcdfReader {
public:
    NetcdfReader(const std::string& path, const std::string& inputName, const ColumnChoice& choice, RowSink& sink)
        : m_file(path), m_filter(choice.where), m_roles(m_file, choice, m_filter.fields(), inputName), m_sink(sink),
          m_missing(choice.missing), m_times(choice.times)
    {
        const std::vector<int>& dimensions = m_roles.grid().dimensions;
        for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
            const auto along = [axis](const std::optional<NetcdfColumn>& column) {
                return column && column->runsAlong(axis);
            };
            const bool ofRows =
                along(m_roles.time) || along(m_roles.station) || (axis == 0 && !m_roles.time && !m_roles.station);
            (ofRows ? m_rowAxes : m_readingAxes).push_back(axis);
            m_first.push_back(0);
            m_end.push_back(m_file.dimension(dimensions[axis]).length);
        }
        m_place = m_first;
        if (placesAlong(m_readingAxes) * static_cast<double>(m_roles.values.size()) > maxUpdateReadings) {
            throw InputError(fmt::format("{} has more than the limit of {} readings at one time", m_roles.grid().name,
                                         maxUpdateReadings));
        }
        if (m_roles.time && m_roles.time->variable().kind == Kind::Numbers) {
            m_counted = unitsOfTime(m_roles.time->variable());
        }
    }

    const Layout& layout() const { return m_roles.layout; }

    void read(const KeepReading& keepReading)
    {
        const double places = placesAlong(m_rowAxes) * placesAlong(m_readingAxes);
        const std::size_t length = m_rowAxes.empty() ? 1 : m_end[m_rowAxes.front()];
        constexpr double placesAtOnce = 1 << 18;
        const auto slabLength =
            static_cast<std::size_t>(std::max(1.0, placesAtOnce * static_cast<double>(length) / std::max(places, 1.0)));
        for (std::size_t first = 0; first < length && places > 0; first += slabLength) {
            NetcdfFile::Slab slab;
            if (!m_rowAxes.empty()) {
                const std::size_t axis = m_rowAxes.front();
                slab = {m_roles.grid().dimensions[axis], first, std::min(slabLength, length - first)};
                m_place[axis] = m_first[axis] = first;
                m_end[axis] = first + slab.count;
            }
            load(slab);
            do {
                readRow();
            } while (advance(m_rowAxes));
            if (!keepReading(std::min(1.0, static_cast<double>(first + slabLength) / static_cast<double>(length)))) {
                return;
            }
        }
        finish();
    }

private:
    double placesAlong(const std::vector<std::size_t>& axes) const
    {
        double places = 1;
        for (const std::size_t axis : axes) {
            places *= static_cast<double>(m_end[axis]);
        }
        return places;
    }

    /// Moves to the next place along these axes. Returns false when it wraps round to the first place.
    bool advance(const std::vector<std::size_t>& axes)
    {
        for (std::size_t i = axes.size(); i-- > 0;) {
            if (++m_place[axes[i]] < m_end[axes[i]]) {
                return true;
            }
            m_place[axes[i]] = m_first[axes[i]];
        }
        return false;
    }

    void load(const NetcdfFile::Slab& slab)
    {
        const auto loadIfThere = [&](std::optional<NetcdfColumn>& column) {
            if (column) {
                column->load(slab);
            }
        };
        loadIfThere(m_roles.time);
        loadIfThere(m_roles.station);
        loadIfThere(m_roles.latitude);
        loadIfThere(m_roles.longitude);
        for (NetcdfRoles::Value& value : m_roles.values) {
            value.readings.load(slab);
            loadIfThere(value.flags);
        }
        for (NetcdfColumn& column : m_roles.filtered) {
            column.load(slab);
        }
    }

    void readRow()
    {
        ++m_rows;
        m_readings.clear();
        do {
            if (m_filter.keeps([this](std::size_t field) {
                    return std::string_view(m_text = m_roles.filtered[field].text(m_place));
                })) {
                std::ranges::transform(m_roles.values, std::back_inserter(m_readings),
                                       [this](const auto& value) { return reading(value); });
            }
        } while (advance(m_readingAxes));
        const bool any = std::ranges::any_of(m_readings, [](float reading) { return std::isfinite(reading); });
        try {
            if (!m_readings.empty()) {
                const std::string station = m_roles.station ? m_roles.station->text(m_place) : m_roles.soleStation;
                const bool one = m_roles.values.size() == 1 && placesAlong(m_readingAxes) == 1;
                m_sink.row({station, readTime(station), m_readings, one, true, false, {}, readLocation()});
            }
        } catch (const BadRow& bad) {
            if (any) { // A row with no readings only pads the array.
                m_sink.badRow(m_rows, bad.what());
            }
        }
    }

    float reading(const NetcdfRoles::Value& value)
    {
        const auto reading = static_cast<float>(value.readings.number(m_place));
        if (!std::isfinite(reading) || m_missing.has(reading)) {
            m_outOfRange += value.readings.isOutOfRange(m_place) ? 1 : 0;
            return NAN;
        }
        if (const std::string flag = value.flags ? value.flags->text(m_place) : ""; flag == "3" || flag == "4") {
            ++m_flagged;
            return NAN;
        }
        m_codeDetector.add(reading);
        return reading;
    }

    std::optional<Location> readLocation() const
    {
        if (!m_roles.latitude || !m_roles.longitude) {
            return std::nullopt;
        }
        return Location::of(static_cast<double>(m_roles.latitude->number(m_place)),
                            static_cast<double>(m_roles.longitude->number(m_place)));
    }

    std::optional<Time> readTime(std::string_view station)
    {
        if (!m_roles.time) {
            return std::nullopt;
        }
        const std::optional<Time> time = m_counted ? m_counted->at(m_roles.time->number(m_place))
                                                   : m_times.read(m_roles.time->text(m_place), station);
        if (!time) {
            throw BadRow("the time is missing, or not in the years 1678 to 2261");
        }
        return time;
    }

    void finish()
    {
        if (m_flagged > 0) {
            m_sink.note(
                fmt::format("readings with the QC flag 3 or 4 are dropped, and counted as missing: {}", m_flagged));
        }
        if (m_outOfRange > 0) {
            m_sink.note(fmt::format(
                "readings outside their variable's valid range are dropped, and counted as missing: {}", m_outOfRange));
        }
        if (const std::optional<std::string> warning = m_codeDetector.warning()) {
            m_sink.note(*warning);
        }
        m_filter.noteIfNoRows(m_sink);
    }

    NetcdfFile m_file;
    RowFilter m_filter;
    NetcdfRoles m_roles;
    RowSink& m_sink;
    MissingCodes m_missing;
    MissingCodeDetector m_codeDetector;
    TimeReader m_times;
    std::optional<CountedTime> m_counted;

    /// Positions among the value variable's dimensions.
    std::vector<std::size_t> m_rowAxes;
    std::vector<std::size_t> m_readingAxes;
    /// For each of the value variable's dimensions: the range that is loaded, and the current index.
    std::vector<std::size_t> m_first;
    std::vector<std::size_t> m_end;
    std::vector<std::size_t> m_place;

    std::size_t m_rows = 0;
    std::uint64_t m_flagged = 0;
    std::uint64_t m_outOfRange = 0;
    std::vector<float> m_readings;
    std::string m_text;
};

} // namespace

bool startsLikeNetcdf(std::string_view start)
{
    return start.starts_with("CDF\1") || start.starts_with("CDF\2") || start.starts_with("CDF\5") ||
           start.starts_with("\x89HDF\r\n");
}

Layout readNetcdf(const std::string& path, const std::string& inputName, const ColumnChoice& choice, RowSink& sink,
                  const KeepReading& keepReading)
{
    NetcdfReader reader(path, inputName, choice, sink);
    reader.read(keepReading);
    return reader.layout();
}

} // namespace tidemark
