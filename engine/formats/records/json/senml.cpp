#include "engine/formats/records/json/senml.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>

namespace tidemark {
namespace {

constexpr auto baseLabels = std::to_array<std::string_view>({"bn", "bt", "bu", "bv", "bs", "bver"});
constexpr auto ownLabels = std::to_array<std::string_view>({"n", "u", "t", "ut"});
constexpr auto valueLabels = std::to_array<std::string_view>({"v", "s", "vs", "vb", "vd"});

bool isLabelOf(std::span<const std::string_view> labels, std::string_view name)
{
    return std::ranges::count(labels, name) > 0;
}

/// A field that is absent is zero. The sum has more digits than a double, so that printing it drops the error.
std::optional<long double> sumOf(std::string_view base, std::string_view own)
{
    long double sum = 0;
    for (std::string_view text : {base, own}) {
        text = text.starts_with('"') ? text.substr(1, text.size() - 2) : text;
        long double part = 0;
        if (!text.empty()) {
            const std::from_chars_result read = std::from_chars(text.begin(), text.end(), part);
            if (read.ec != std::errc() || read.ptr != text.end()) {
                return std::nullopt;
            }
        }
        sum += part;
    }
    return sum;
}

/// What is no number is passed on, to be reported as any bad cell is.
std::string withBase(std::string_view base, std::string_view own)
{
    if (base.empty() || !sumOf({}, own)) {
        return std::string(own);
    }
    const std::optional<long double> sum = sumOf(base, own);
    return sum ? fmt::format("{:.15g}", *sum) : std::string(base);
}

} // namespace

bool looksLikeSenml(const RecordSample& sample)
{
    const ColumnNames& fields = sample.fields;
    const auto has = [&](std::string_view label) {
        return hasField(fields, label) || (label.starts_with('b') && hasField(sample.outerFields, label));
    };
    const auto isSenmlLabel = [](const std::string& field) {
        return isLabelOf(baseLabels, field) || isLabelOf(ownLabels, field) || isLabelOf(valueLabels, field);
    };
    // Short names are common elsewhere: a quote has "bs" and "v", and a drive's status "bv".
    const bool marked = has("bn") || has("bt") || has("bu") || (has("n") && (has("u") || has("bv")));
    return marked && (has("v") || has("s")) &&
           4 * std::ranges::count_if(fields, isSenmlLabel) >= 3 * std::ssize(fields);
}

SenmlPack::SenmlPack(bool live)
{
    if (live) {
        m_now = std::chrono::duration<long double>(std::chrono::system_clock::now().time_since_epoch()).count();
    }
}

bool SenmlPack::takeBase(const JsonParts::Member& member)
{
    const std::array bases{&m_name, &m_time, &m_unit, &m_value, &m_sum};
    const auto place = static_cast<std::size_t>(std::ranges::find(baseLabels, member.name) - baseLabels.begin());
    if (place < bases.size()) {
        *bases.at(place) = member.value == "null" ? "" : member.value;
    }
    return place < baseLabels.size();
}

std::string SenmlPack::timeOf(std::string_view own) const
{
    const std::optional<long double> sum = sumOf(m_time, own);
    if (!sum) {
        return std::string(sumOf({}, own) ? m_time : own);
    }
    std::string text = fmt::format("{:.9f}", *sum + (*sum <= 0 ? m_now.value_or(0) : 0));
    text.erase(text.find_last_not_of('0') + 1);
    return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
}

std::optional<std::string_view> SenmlPack::resolve(std::string_view record, JsonParts& parts)
{
    std::vector<JsonParts::Member> members = parts.membersOf(record);
    std::erase_if(members, [this](const JsonParts::Member& member) { return takeBase(member); });
    if (members.empty()) {
        return std::nullopt;
    }
    const auto own = [&](const char* label) {
        const auto found = std::ranges::find(members, label, &JsonParts::Member::name);
        return found == members.end() ? std::string_view() : found->value;
    };
    if (std::ranges::none_of(members,
                             [](const JsonParts::Member& member) { return isLabelOf(valueLabels, member.name); })) {
        return record;
    }
    if (m_time.empty() && (m_now || !own("t").empty())) {
        m_time = "0";
    }
    const std::string time = m_time.empty() ? "" : timeOf(own("t"));
    m_record = "{";
    for (const JsonParts::Member& member : members) {
        if (member.name == "v" || member.name == "s") {
            addMember(m_record, member.key, withBase(member.name == "v" ? m_value : m_sum, member.value));
        } else {
            addMember(m_record, member.key, member.name == "t" ? std::string_view(time) : member.value);
        }
    }
    using Field = std::pair<const char*, std::string_view>;
    for (const auto& [label, text] :
         {Field("bn", m_name), Field("station", m_name), Field("u", m_unit), Field("t", time), Field("time", time)}) {
        if (!text.empty() && own(label).empty()) {
            addMember(m_record, fmt::format("\"{}\":", label), text);
        }
    }
    return m_record += '}';
}

} // namespace tidemark
