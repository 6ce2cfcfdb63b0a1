#include "engine/formats/records/mix_watch.h"

#include "engine/core/text.h"

#include <algorithm>
#include <set>

namespace tidemark {
namespace {

using Kind = WatchedField::Kind;

bool namesASender(std::string_view name)
{
    return !findStationColumns({std::string(name)}).empty() || isOneOfNames(name, {"device",
                                                                                   "device_name",
                                                                                   "dev",
                                                                                   "dev_id",
                                                                                   "dev_eui",
                                                                                   "host",
                                                                                   "hostname",
                                                                                   "instance",
                                                                                   "node",
                                                                                   "node_id",
                                                                                   "mac",
                                                                                   "mac_address",
                                                                                   "imei",
                                                                                   "serial_number",
                                                                                   "client_id",
                                                                                   "location",
                                                                                   "location_id",
                                                                                   "location_name",
                                                                                   "room",
                                                                                   "city",
                                                                                   "station_code",
                                                                                   "site_code",
                                                                                   "station_reference",
                                                                                   "icao",
                                                                                   "icao_id",
                                                                                   "mmsi",
                                                                                   "meter",
                                                                                   "meter_id",
                                                                                   "probe",
                                                                                   "logger",
                                                                                   "entity_id",
                                                                                   "friendly_name",
                                                                                   "sender",
                                                                                   "topic",
                                                                                   "sensor_index"});
}

/// "id" and "name" say who sent a record only at its top, or in a part that describes the sender.
bool mayDescribeSender(std::string_view parent)
{
    const std::string_view name = lastPartOf(parent);
    return name.empty() || namesASender(name) ||
           isOneOfNames(name, {"metadata", "meta", "properties", "tags", "labels", "info", "source", "payload"});
}

/// Records `step` as the direction, or returns false if that is known to be the opposite one.
bool keepsDirection(int& direction, int step)
{
    direction = direction == 0 ? step : direction;
    return step == 0 || step == direction;
}

template <class Value>
int stepFrom(const Value& before, const Value& after)
{
    return (before < after ? 1 : 0) - (after < before ? 1 : 0);
}

/// The labels that one field has at each key.
class LabelsByKey {
public:
    void add(const std::string& key, const Picked& label)
    {
        if (label.texts.size() != 1 || parseNumber(label.texts.front())) {
            return;
        }
        m_repeats = !m_atKey[key].emplace(label.texts.front()).second || m_repeats;
        m_all.emplace(label.texts.front());
        ++m_records;
    }

    bool runSideBySide() const
    {
        const auto shared = std::ranges::count_if(m_atKey, [](const auto& each) { return each.second.size() > 1; });
        return !m_repeats && shared > 1 && 2 * shared > std::ssize(m_atKey) && 2 * m_all.size() <= m_records;
    }

private:
    std::map<std::string, std::set<std::string>> m_atKey;
    std::set<std::string> m_all;
    std::size_t m_records = 0;
    bool m_repeats = false;
};

} // namespace

std::vector<WatchedField> findStationMarks(const RecordSample& sample)
{
    std::vector<WatchedField> marks;
    for (const std::string& field : sample.allFields()) {
        const std::string_view name = lastPartOf(field);
        if (isPattern(field)) {
            continue;
        }
        const bool aboutSender = mayDescribeSender(parentOf(field));
        if (aboutSender && isOneOfNames(name, {"id", "uuid", "uid", "serial"})) {
            marks.push_back({field, Kind::StationOrSerial});
        } else if (namesASender(name) || (aboutSender && isOneOfNames(name, {"name", "model", "channel", "address"}))) {
            marks.push_back({field, Kind::Station});
        }
    }
    return marks;
}

std::vector<WatchedField> findVariableMarks(const RecordSample& sample)
{
    const auto namesAVariable = [](std::string_view name) {
        return name == "__name__" ||
               isOneOfNames(name, {"variable", "variable_name", "parameter", "parameter_id", "parameter_code", "field",
                                   "metric", "measurement", "quantity", "datatype", "phenomenon", "value_type",
                                   "sensor_type", "measurement_type"});
    };
    std::vector<WatchedField> marks;
    if (hasField(sample.fields, "n") && (hasField(sample.fields, "bn") || hasField(sample.fields, "u"))) { // SenML
        marks.push_back({"n", Kind::Variable});
    }
    if (hasField(sample.fields, "name") && hasField(sample.fields, "fields") && hasField(sample.fields, "tags")) {
        marks.push_back({"name", Kind::Variable}); // Telegraf's measurement
    }
    for (const std::string& field : sample.allFields()) {
        const std::string_view name = lastPartOf(field);
        if (isPattern(field)) {
            continue;
        }
        if (namesAVariable(name) || (name == "name" && namesAVariable(lastPartOf(parentOf(field))))) {
            marks.push_back({field, Kind::Variable});
        }
    }
    return marks;
}

ColumnNames findLabelsSideBySide(const RecordSample& sample, const ColumnNames& fields, const ColumnNames& key)
{
    if (fields.empty()) {
        return {};
    }
    ColumnNames paths = fields;
    paths.insert(paths.end(), key.begin(), key.end());
    std::vector<LabelsByKey> labels(fields.size());
    sample.pick(paths, [&](std::span<const Picked> record) {
        std::string name;
        for (const Picked& part : record.subspan(fields.size())) {
            addNamePart(name, part.texts.empty() ? "" : part.texts.front());
        }
        for (std::size_t i = 0; i < fields.size(); ++i) {
            labels[i].add(name, record[i]);
        }
    });
    ColumnNames found;
    for (std::size_t i = 0; i < fields.size(); ++i) {
        if (labels[i].runSideBySide()) {
            found.push_back(fields[i]);
        }
    }
    return found;
}

void MixWatch::setSender(std::string_view sender)
{
    constexpr std::size_t mostSenders = 16'384;
    if (m_stations.size() > mostSenders) {
        m_stations.clear();
    }
    m_sender = sender;
}

const std::string* MixWatch::findConflict(const WatchedField& field, std::string_view text, std::optional<Time> time)
{
    constexpr std::size_t mostBytes = 256;
    text = text.substr(0, mostBytes);
    Seen& seen = (field.namesStation() ? m_stations[m_sender] : m_variables)[field.name];
    if (seen.first.empty()) {
        seen = {std::string(text), std::string(text), time};
    }
    if (field.kind == Kind::StationOrSerial && !seen.isStation) {
        if (text == seen.last || countsOn(seen, text, time)) {
            return nullptr;
        }
        seen.isStation = true;
        return text == seen.first ? &seen.last : &seen.first;
    }
    return text == seen.first ? nullptr : &seen.first;
}

/// Serial numbers move one way, as the times do. Keys are long, and do not come again.
bool MixWatch::countsOn(Seen& seen, std::string_view text, std::optional<Time> time)
{
    constexpr std::size_t shortestKey = 20;
    constexpr std::uint64_t longRun = 10'000;
    if (seen.steps < longRun) { // After that, a step back is a counter that has started again.
        const std::optional<double> before = parseNumber(seen.last);
        const std::optional<double> now = parseNumber(text);
        const bool counts = before && now ? keepsDirection(seen.countDirection, stepFrom(*before, *now))
                                          : text.size() >= shortestKey && text != seen.first;
        if (!counts ||
            (time && seen.lastTime && !keepsDirection(seen.timeDirection, stepFrom(*seen.lastTime, *time)))) {
            return false;
        }
    }
    ++seen.steps;
    seen.last = text;
    seen.lastTime = time;
    return true;
}

bool MixWatch::isInDoubt(const WatchedField& field) const
{
    const auto fields = m_stations.find(m_sender);
    if (fields == m_stations.end()) {
        return false;
    }
    const auto seen = fields->second.find(field.name);
    return seen != fields->second.end() && seen->second.steps > 0 && seen->second.timeDirection == 0;
}

} // namespace tidemark
