#pragma once

#include "engine/formats/records/record.h"
#include "engine/formats/text/line_parser.h"

namespace tidemark {

/// Finds the paths that the user's names mean. Its functions throw ColumnError.
class FieldNames {
public:
    FieldNames(const ParserSetup& setup, const RecordSample& sample);

    ColumnNames resolveAll(const ColumnNames& wanted);
    /// For a field that any record may lack.
    std::string resolveOptional(const std::string& wanted);
    /// For the readings, "temp" and "temp_*" also stand for "temp_C" and "temp_F".
    ColumnNames resolveValues(const ColumnNames& wanted) { return resolveAll(inEachUnit(wanted)); }

    /// The fields, and the paths that are expected to come later.
    const ColumnNames& known() const { return m_known; }

private:
    ColumnNames inEachUnit(const ColumnNames& wanted) const;
    std::string resolve(const std::string& wanted);

    const RecordSample& m_sample;
    /// Whether a field that the first records lack may come later: in a file, or if a filter, stamps or --variables
    /// suggest that the input mixes several kinds of message.
    bool m_mayComeLater;
    ColumnNames m_fields;
    ColumnNames m_known;
};

/// The fields that the name may mean, apart from one that it equals.
ColumnNames fieldsLike(const RecordSample& sample, const ColumnNames& fields, const std::string& wanted);

} // namespace tidemark
