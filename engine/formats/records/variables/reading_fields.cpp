#include "engine/formats/records/variables/reading_fields.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/label_names.h"
#include "engine/formats/numbers/number_reader.h"
#include "engine/formats/records/record_times.h"
#include "engine/formats/records/watched_fields.h"
#include "engine/formats/table/hidden_stations.h"
#include "engine/formats/time/time_columns.h"
#include "engine/formats/variables.h"

#include <algorithm>
#include <cmath>

namespace tidemark {

ReadingFields::ReadingFields(const ColumnChoice& choice, const RecordSample& sample, const RecordRoles& roles)
    : m_numberStyle{.values = {}, .station = {}, .time = {}, .missing = choice.missing}, m_allNumbers(sample.sparse),
      m_senml(sample.senml), m_described{sample.key}
{
    const TimeCandidates times(sample, sample.fields);
    const UnitColumns units(sample.fields, [&](std::size_t i) { return sample.columnAt(sample.fields[i]).texts; });
    const ColumnNames ofUnits = namesOf(units.all(), sample.fields);
    const ColumnNames ofStations = fieldsThat(sample.fields, [&](const std::string& field) {
        return namesStations(lastPartOf(field)) && !holdsReadingsOfThing(sample, field);
    });
    for (const ColumnNames* const fields : {&roles.station, &roles.time, &roles.location, &roles.utcOffset,
                                            &roles.group, &times.likely, &times.others, &ofUnits, &ofStations}) {
        m_described.insert(m_described.end(), fields->begin(), fields->end());
    }
    std::ranges::transform(roles.where, std::back_inserter(m_described), &Condition::field);
}

bool ReadingFields::mayHoldReadings(const std::string& field) const
{
    if (m_senml) {
        return field == "v" || field == "s";
    }
    const std::string name(lastPartOf(field));
    return !name.empty() && !isPattern(field) && !hasField(m_described, field) && findTimeColumns({name}).empty() &&
           findStationColumns({name}).empty() && !namesLatitude(name) && !namesLongitude(name) &&
           !isOneOfNames(name, {"uid", "uuid", "ts", "timestamp", "coordinates", "serial", "index", "unit", "units"}) &&
           !namesFlags(name) && !namesIds(name);
}

bool ReadingFields::hasBareNumber(const Picked& picked)
{
    double number = 0;
    return picked.literal && picked.obstacle.empty() &&
           std::ranges::any_of(picked.texts, [&number](std::string_view text) { return readNumber(text, number); });
}

ReadingFields::Content ReadingFields::contentOf(const std::string& field, const Picked& picked) const
{
    if (picked.hits == 0 || !picked.obstacle.empty()) {
        return Content::Nothing;
    }
    if (m_allNumbers || hasBareNumber(picked) || (picked.texts.empty() && namesAnyReading(field))) {
        return Content::Number;
    }
    for (const std::string_view text : picked.texts) {
        if (const Content content = contentOf(field, text); content != Content::Nothing) {
            return content;
        }
    }
    return Content::Nothing;
}

ReadingFields::Content ReadingFields::contentOf(const std::string& field, std::string_view text) const
{
    if (text.empty()) {
        return Content::Nothing;
    }
    CellUnits units(UnitHints(field), {}, Unit());
    Unit unit;
    try {
        const std::optional<double> number = NumberReader(m_numberStyle, Medium::Link).read(units.numberIn(text, unit));
        if (!number) {
            return Content::Text;
        }
        return std::isnan(*number) ? Content::Nothing : Content::QuotedNumber;
    } catch (const BadRow&) { // Only its decimal mark is unclear.
        return Content::QuotedNumber;
    }
}

} // namespace tidemark
