#include "engine/formats/records/time_fields.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/records/record_times.h"
#include "engine/formats/time/date_text.h"
#include "engine/formats/time/row_zones.h"
#include "engine/formats/time/time_columns.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

class TimeFieldFinder {
public:
    TimeFieldFinder(const ParserSetup& setup, const RecordSample& sample, RecordRoles& roles)
        : m_choice(setup.choice), m_inFile(setup.medium == Medium::File), m_sample(sample), m_roles(roles),
          m_fields(sample.allFields())
    {
    }

    void find()
    {
        if (m_roles.time.empty()) {
            guessTime();
        }
        findZone();
        if (m_choice.times.zone.empty() && hasField(m_fields, "utc_offset_seconds")) {
            m_roles.utcOffset = {"utc_offset_seconds"};
        }
    }

private:
    void guessTime()
    {
        ColumnNames& time = m_roles.time;
        if (m_sample.stamped && m_sample.sparse) {
            return;
        }
        time = namesOf(findTimeColumns(m_sample.fields), m_sample.fields);
        if (!time.empty() && m_sample.columnAt(time.front()).obstructed) {
            time.clear();
        }
        // These names mean a time only in JSON: in a table, "ts" is as likely a temperature.
        for (const char* const name : {"ts", "@timestamp"}) {
            if (time.empty() && m_inFile && !m_sample.sparse && hasField(m_sample.fields, name) &&
                m_roles.isFree(name)) {
                time = {name};
            }
        }
        if (time.empty() && !m_sample.stamped) {
            guessUnusualTime();
        }
    }

    void guessUnusualTime()
    {
        const auto isOpen = [this](const std::string& field) { return !isPattern(field) && m_roles.isFree(field); };
        TimeCandidates found(m_sample, fieldsThat(m_sample.fields, isOpen));
        if (found.likely.empty() && found.others.empty()) {
            found.likely = TimeCandidates(m_sample, fieldsThat(m_sample.outerFields, isOpen)).likely;
        }
        ColumnNames candidates = found.likely.empty() ? found.others : found.likely;
        const ColumnNames besideValue = fieldsThat(candidates, [this](const std::string& field) {
            return !m_roles.values.empty() && parentOf(field) == parentOf(m_roles.values.front());
        });
        candidates = besideValue.empty() ? candidates : besideValue;
        if (candidates.empty()) {
            return;
        }
        // A live record can go by its arrival, and the first ones do not show whether a date ever changes.
        const bool needsTime = m_inFile || !m_sample.listName.empty() || m_sample.numbered || m_sample.parallel;
        if (candidates.size() > 1 && needsTime) {
            throw ColumnError("choose the field of the time with --time; of times, " + listColumns(candidates),
                              m_fields);
        }
        if (candidates.size() == 1 &&
            (!found.likely.empty() || (needsTime && datesTheRecords(m_sample, candidates.front(), m_roles.station)))) {
            m_roles.time = candidates;
            m_roles.notes.push_back(
                fmt::format("the time is taken from {} (see --time)", inQuotes(candidates.front())));
        } else {
            m_roles.notes.push_back(
                fmt::format("{} is not taken for the time unless --time names it", inQuotes(candidates.front())));
        }
    }

    /// Where the times are local and each record has its zone, that becomes the time's last part.
    void findZone()
    {
        const auto isLocal = [](const std::string& text) {
            const std::optional<WrittenTime> time = readCalendar(text);
            return time && !time->hasZone && text.find(':') != std::string::npos;
        };
        if (m_roles.time.size() != 1 || saysUtc(m_roles.time.front()) || hasField(m_fields, "utc_offset_seconds")) {
            return;
        }
        const std::vector<std::string> times = m_sample.columnAt(m_roles.time.front()).texts;
        const auto zone = std::ranges::find_if(m_sample.fields, [&](const std::string& field) {
            const auto zones = namesZone(field) ? m_sample.columnAt(field).texts : std::vector<std::string>();
            return zones.size() == times.size() && std::ranges::all_of(zones, looksLikeZone);
        });
        if (!times.empty() && std::ranges::all_of(times, isLocal)) {
            const ColumnNames zones = zone != m_sample.fields.end() ? ColumnNames{*zone} : zonesAround();
            m_roles.time.insert(m_roles.time.end(), zones.begin(), zones.begin() + (zones.size() == 1 ? 1 : 0));
        }
    }

    /// Around the records only a name such as Europe/Berlin counts: an offset there often goes with times in UTC.
    ColumnNames zonesAround() const
    {
        return fieldsThat(m_sample.outerFields, [this](const std::string& field) {
            const bool open = m_choice.times.zone.empty() && namesZone(field);
            const auto zones = open ? m_sample.columnAt(field).texts : std::vector<std::string>();
            return !zones.empty() && zones.front().find('/') != std::string::npos && looksLikeZone(zones.front());
        });
    }

    const ColumnChoice& m_choice;
    bool m_inFile;
    const RecordSample& m_sample;
    RecordRoles& m_roles;
    ColumnNames m_fields;
};

} // namespace

void findTimeFields(const ParserSetup& setup, const RecordSample& sample, RecordRoles& roles)
{
    TimeFieldFinder(setup, sample, roles).find();
}

} // namespace tidemark
