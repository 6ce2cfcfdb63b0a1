#include "engine/formats/records/record_reader.h"

#include "engine/core/text.h"
#include "engine/formats/records/record_rows.h"
#include "engine/formats/records/variables/record_variables.h"

namespace tidemark {

void RecordReader::refuseNewFields(std::span<const std::string_view> names) const
{
    if (m_medium != Medium::Messages) {
        return;
    }
    for (const std::string_view name : names) {
        if (!hasField(layout().columns, name) && isExpectedName(name, {})) {
            throw BadRow(inQuotes(name) + " is a new field");
        }
    }
}

std::unique_ptr<RecordReader> createRecordReader(const ParserSetup& setup, const RecordSample& sample)
{
    if (setup.choice.variables.empty()) {
        return std::make_unique<RecordRows>(setup, sample);
    }
    if (setup.choice.wide) {
        throw ColumnError("with --wide each label is a station, so --variables does not apply", sample.fields);
    }
    return std::make_unique<RecordVariables>(setup, sample);
}

} // namespace tidemark
