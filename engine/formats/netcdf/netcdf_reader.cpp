#include "engine/formats/netcdf/netcdf_reader.h"

#include "engine/core/input_error.h"
#include "engine/formats/format_list.h"
#include "engine/formats/netcdf/grid_plan.h"
#include "engine/formats/netcdf/netcdf_variables.h"
#include "engine/formats/netcdf/profile_joiner.h"
#include "engine/formats/numbers/missing_codes.h"
#include "engine/formats/row_filter.h"
#include "engine/formats/stray_rows.h"
#include "engine/formats/time/counted_time.h"

#include <fmt/format.h>

#include <cmath>

namespace tidemark {
namespace {

using Kind = NetcdfFile::Variable::Kind;

CountedTime unitsOfTime(const NetcdfFile::Variable& time)
{
    const std::string calendar = time.attributes.text("calendar");
    using enum CountedTime::Calendar;
    constexpr auto known =
        std::to_array<std::pair<std::string_view, CountedTime::Calendar>>({{"", Standard},
                                                                           {"standard", Standard},
                                                                           {"gregorian", Standard},
                                                                           {"proleptic_gregorian", Proleptic},
                                                                           {"utc", Utc},
                                                                           {"tai", Tai}});
    const auto* const found =
        std::ranges::find_if(known, [&](const auto& each) { return sameName(each.first, calendar); });
    if (found == known.end()) {
        throw InputError(
            fmt::format("{} is in the calendar {}, which has no real dates", time.name, inQuotes(calendar)));
    }
    const std::string units = time.attributes.text("units");
    const std::optional<CountedTime> counted = CountedTime::parse(units, found->second);
    if (!counted) {
        throw InputError(
            fmt::format("{} has the units {}, and not such as \"days since 1950-01-01\"", time.name, inQuotes(units)));
    }
    return *counted;
}

/// Numbers the rows of one of several variables. They are read one after another, and at equal times take turns.
struct VariableTurn {
    std::string_view name;
    std::uint64_t order = 0;
    std::uint64_t step = 0;
};

class NetcdfReader {
public:
    NetcdfReader(const NetcdfFile& file, const NetcdfValues& values, const NetcdfValues::Set& set,
                 const std::string& inputName, const ColumnChoice& choice, RowSink& sink, VariableTurn& turn)
        : m_turn(turn), m_filter(choice.where), m_roles(file, values, set, choice, m_filter.fields(), inputName),
          m_sink(sink, [this] { return m_roles.samplingScheme ? m_profiles.number() : rowNumber(); }),
          m_missing(choice.missing), m_times(choice.times), m_plan(file, m_roles)
    {
        if (m_roles.time && m_roles.time->variable().kind == Kind::Numbers) {
            m_counted = unitsOfTime(m_roles.time->variable());
        }
    }

    const Layout& layout() const { return m_roles.layout; }

    void read(const KeepReading& keepReading, std::size_t roomBytes)
    {
        const double places = volumeOf(m_plan.whole.count);
        if (places == 0) {
            finish();
            return;
        }
        prepareColumns(m_plan.block, roomBytes);
        double done = 0;
        BoxParts blocks(m_plan.whole, m_plan.block);
        do {
            BoxParts parts(blocks.current(), m_plan.part);
            do {
                readBox(parts.current());
                done += volumeOf(m_box.count);
                if (!keepReading(done / places)) {
                    m_profiles.finish();
                    m_sink.finish();
                    return;
                }
            } while (parts.advance());
        } while (blocks.advance());
        finish();
    }

private:
    /// The values come first, since they have the most use for a cache.
    std::vector<NetcdfColumn*> columns()
    {
        std::vector<NetcdfColumn*> all;
        const auto addIfThere = [&all](std::optional<NetcdfColumn>& column) {
            if (column) {
                all.push_back(&*column);
            }
        };
        for (NetcdfRoles::Value& value : m_roles.values) {
            all.push_back(&value.readings);
            for (QualityFlags& flags : value.flags) {
                all.push_back(&flags.column());
            }
        }
        addIfThere(m_roles.time);
        for (NetcdfColumn& part : m_roles.station) {
            all.push_back(&part);
        }
        addIfThere(m_roles.latitude);
        addIfThere(m_roles.longitude);
        addIfThere(m_roles.stationGroup);
        addIfThere(m_roles.samplingScheme);
        addIfThere(m_roles.cycle);
        for (NetcdfColumn& column : m_roles.filtered) {
            all.push_back(&column);
        }
        return all;
    }

    void prepareColumns(const Shape& block, std::size_t roomBytes)
    {
        constexpr double usualBytes = 64 << 20;
        constexpr double mostCachedBytes = 1 << 30;
        const double allowed = usualBytes + static_cast<double>(roomBytes);
        double taken = 0;
        for (const NetcdfColumn* const column : columns()) {
            // A quarter is left for the columns that follow.
            taken += column->prepare(block, std::min(0.75 * (allowed - taken), mostCachedBytes));
        }
        if (taken > allowed) {
            throw NoRoomToRead(
                fmt::format("unpacking its chunks takes {:.0f}M more than --memory allows; raise that, or "
                            "give the file smaller chunks with nccopy -c",
                            std::ceil((taken - allowed) / (1 << 20))),
                layout());
        }
    }

    /// Moves to the next place along these axes. Returns false when it wraps round to the box's first place.
    bool advance(const std::vector<std::size_t>& axes)
    {
        for (std::size_t i = axes.size(); i-- > 0;) {
            if (++m_place[axes[i]] < m_box.first[axes[i]] + m_box.count[axes[i]]) {
                return true;
            }
            m_place[axes[i]] = m_box.first[axes[i]];
        }
        return false;
    }

    void readBox(const Box& box)
    {
        m_box = box;
        m_place = box.first;
        for (NetcdfColumn* const column : columns()) {
            column->load(box);
        }
        do {
            readRow();
        } while (advance(m_plan.rowAxes));
    }

    /// The current row's number in the order of the file, from 1.
    std::size_t rowNumber() const
    {
        std::size_t before = 0;
        for (const std::size_t axis : m_plan.rowAxes) {
            before = before * m_plan.whole.count[axis] + m_place[axis];
        }
        return before + 1;
    }

    void readRow()
    {
        m_readings.clear();
        do {
            if (m_filter.keeps([this](std::size_t field) {
                    return std::string_view(m_text = m_roles.filtered[field].text(m_place));
                })) {
                for (const NetcdfRoles::Value& value : m_roles.values) {
                    m_readings.add(reading(value));
                }
            }
        } while (advance(m_plan.readingAxes));
        try {
            if (!m_readings.empty()) {
                std::string station = m_roles.station.empty() || m_roles.groupIsPartOfName ? m_roles.soleStation : "";
                for (NetcdfColumn& part : m_roles.station) {
                    addNamePart(station, part.text(m_place));
                }
                const bool one = m_roles.values.size() == 1 && m_plan.placesOfRow == 1;
                const std::string group = m_roles.stationGroup ? m_roles.stationGroup->text(m_place) : "";
                pass({station,
                      readTime(station),
                      m_readings,
                      one,
                      m_roles.namesStations,
                      false,
                      {},
                      readLocation(),
                      unitsOfRow(),
                      false,
                      m_turn.name,
                      m_roles.stationGroup ? std::optional<std::string_view>(group) : std::nullopt,
                      m_turn.order += m_turn.step});
            }
        } catch (const BadRow& bad) {
            if (m_readings.view().anyFinite()) { // A row with no readings only pads the array.
                m_sink.badRow(rowNumber(), bad.what());
            }
        }
    }

    void pass(const Row& row)
    {
        if (m_roles.samplingScheme) {
            m_profiles.add(row, rowNumber(), m_roles.samplingScheme->text(m_place),
                           m_roles.cycle ? m_roles.cycle->text(m_place) : "");
        } else {
            m_sink.row(row);
        }
    }

    double reading(const NetcdfRoles::Value& value)
    {
        const double reading = value.readings.reading(m_place);
        if (!std::isfinite(reading) || m_missing.has(reading)) {
            m_outOfRange += value.readings.isOutOfRange(m_place) ? 1 : 0;
            return NAN;
        }
        if (std::ranges::any_of(value.flags, [this](const QualityFlags& flags) { return flags.marksBad(m_place); })) {
            ++m_flagged;
            return NAN;
        }
        return reading;
    }

    /// A row has the variables' readings in turn.
    std::span<const Unit> unitsOfRow()
    {
        const std::size_t count = m_roles.units.size() == 1 ? 1 : m_readings.size();
        while (m_units.size() < count) {
            m_units.push_back(m_roles.units[m_units.size() % m_roles.units.size()]);
        }
        return std::span(m_units).first(count);
    }

    StatedLocation readLocation() const
    {
        if (!m_roles.latitude || !m_roles.longitude) {
            return {};
        }
        return StatedLocation::of(static_cast<double>(m_roles.latitude->number(m_place)),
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
        m_profiles.finish();
        m_sink.finish();
        const std::string of = m_turn.name.empty() ? "" : " of " + inQuotes(m_turn.name);
        if (m_flagged > 0) {
            m_sink.note(
                fmt::format("readings{} that their quality flags mark as bad are dropped, and counted as missing: {}",
                            of, m_flagged));
        }
        if (m_outOfRange > 0) {
            m_sink.note(
                fmt::format("readings{} outside their variable's valid range are dropped, and counted as missing: {}",
                            of, m_outOfRange));
        }
        m_filter.noteIfNoRows(m_sink);
    }

    VariableTurn& m_turn;
    RowFilter m_filter;
    NetcdfRoles m_roles;
    StrayRows m_sink;
    ProfileJoiner m_profiles{m_sink};
    MissingCodes m_missing;
    TimeReader m_times;
    std::optional<CountedTime> m_counted;

    GridPlan m_plan;
    /// The part of the grid that is loaded, and the current place.
    Box m_box;
    Shape m_place;

    std::uint64_t m_flagged = 0;
    std::uint64_t m_outOfRange = 0;
    ReadingBuffer m_readings;
    std::vector<Unit> m_units;
    std::string m_text;
};

/// Reads the values of one file, one choice of them at a time.
struct NetcdfInput {
    /// `first` and `share` say which part of the whole work this is. Once stopped, it only finds the layout.
    Layout read(const NetcdfValues& values, VariableTurn turn, double first, double share)
    {
        Layout layout;
        for (std::size_t done = 0; done < values.sets.size() && (goesOn || done == 0); ++done) {
            NetcdfReader reader(file, values, values.sets[done], name, choice, sink, turn);
            const auto keepReadingSet = [&](double ofSet) {
                goesOn = keepReading(first + share * (static_cast<double>(done) + ofSet) /
                                                 static_cast<double>(values.sets.size()));
                return goesOn;
            };
            if (goesOn) {
                reader.read(keepReadingSet, roomBytes);
            }
            if (done == 0) {
                layout = reader.layout();
            }
        }
        layout.columns = values.measurements;
        return layout;
    }

    Layout readVariables()
    {
        const NetcdfVariables variables(file, choice);
        const std::size_t count = variables.chosen.size();
        const double share = 1 / static_cast<double>(count);
        Layout all;
        for (std::size_t i = 0; i < count; ++i) {
            const auto& [variable, values] = variables.chosen[i];
            const Layout own = read(values, {variable, i, count}, static_cast<double>(i) * share, share);
            if (i == 0) {
                all = {own.format, own.columns, {}, {}, {}, own.station, own.time, own.details};
            }
            all.values.push_back(variable);
            all.variables.push_back({variable, own.unit});
            std::ranges::copy_if(own.notes, std::back_inserter(all.notes),
                                 [&](const std::string& note) { return std::ranges::count(all.notes, note) == 0; });
        }
        all.lacking = variables.lacking;
        return all;
    }

    const NetcdfFile& file;
    const std::string& name;
    const ColumnChoice& choice;
    RowSink& sink;
    const KeepReading& keepReading;
    std::size_t roomBytes = 0;
    bool goesOn = true;
};

} // namespace

bool startsLikeNetcdf(std::string_view start)
{
    return start.starts_with("CDF\1") || start.starts_with("CDF\2") || start.starts_with("CDF\5") ||
           start.starts_with("\x89HDF\r\n");
}

Layout readNetcdf(const std::string& path, const std::string& inputName, const ColumnChoice& choice, RowSink& sink,
                  const KeepReading& keepReading, std::size_t roomBytes)
{
    const NetcdfFile file(path);
    NetcdfInput input{file, inputName, choice, sink, keepReading, roomBytes};
    return choice.variables.empty() ? input.read(NetcdfValues(file, choice.values), {}, 0, 1) : input.readVariables();
}

} // namespace tidemark
