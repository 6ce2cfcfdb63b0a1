#pragma once

#include "engine/formats/records/json/json_parts.h"

namespace tidemark {

/// Whether the records' fields are those of SenML (RFC 8428).
bool looksLikeSenml(const RecordSample& sample);

/// Applies SenML's base fields, each of which holds from its record to the end of the pack or until it is given again.
/// The base name is also the record's "station", and the sum of the times its "time".
class SenmlPack {
public:
    /// In a `live` pack, times of zero or less count back from now.
    explicit SenmlPack(bool live = false);

    /// The record as it would be without base fields, or nothing if it has only those. The result is valid until the
    /// next call. Throws JsonFault.
    std::optional<std::string_view> resolve(std::string_view record, JsonParts& parts);
    /// Returns whether the member is a base field.
    bool takeBase(const JsonParts::Member& member);

private:
    std::string timeOf(std::string_view own) const;

    std::optional<long double> m_now;
    /// JSON texts, empty until they are given.
    std::string m_name;
    std::string m_time;
    std::string m_unit;
    std::string m_value;
    std::string m_sum;
    std::string m_record;
};

} // namespace tidemark
