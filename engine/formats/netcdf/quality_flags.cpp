#include "engine/formats/netcdf/quality_flags.h"

#include "engine/core/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

std::vector<std::string> splitAtAny(std::string text, std::string_view marks)
{
    std::ranges::replace_if(text, [marks](char c) { return marks.find(c) != std::string_view::npos; }, ',');
    return splitList(text);
}

/// "FAIL", "probably_bad_data" and "not_valid" do. "SUSPECT", "not_bad" and "bad_value_replaced" do not.
bool meansBad(const std::string& meaning)
{
    const std::vector<std::string> words = splitAtAny(meaning, "_-. ");
    const auto has = [&words](std::initializer_list<std::string_view> wanted) {
        return std::ranges::find_first_of(words, wanted, sameName) != words.end();
    };
    const bool negated = has({"no", "not", "non"});
    const bool outsideValid = has({"out", "outside"}) && has({"valid"});
    if (outsideValid || has({"bad", "fail", "failed", "failure", "invalid", "rejected", "erroneous", "wrong",
                             "unusable", "missing", "nonfunctional", "malfunction", "faulty"})) {
        const bool contradicted = negated && words.size() <= 3 && !has({"use", "used"});
        return !contradicted && !has({"corrected", "replaced", "interpolated", "filled"});
    }
    return negated && ((words.size() <= 3 && has({"good", "valid", "usable", "use", "functional"})) ||
                       (words.size() == 2 && has({"data"})));
}

/// Numeric flags may follow a scheme in which 3 and 4 are good, so they count only if the file names Argo's scheme or a
/// similar one.
bool hasArgoScheme(const NetcdfFile& file, const NetcdfFile::Variable& flag)
{
    const std::string said = flag.attributes.text("conventions") + flag.attributes.text("convention") +
                             flag.attributes.text("flag_meanings") +
                             file.groups().front().attributes.text("Conventions");
    const auto isSaid = [&](const char* word) { return said.find(word) != std::string::npos; };
    return flag.kind != NetcdfFile::Variable::Kind::Numbers ||
           std::ranges::any_of(std::array{"Argo", "ARGO", "OceanSITES", "Copernicus", "probably_good_data"}, isSaid);
}

/// Only as many bits count as the variable has, since a byte's mask 128 is often written as -128.
std::uint64_t flagBitsOf(long double number, const NetcdfFile::Variable& flag)
{
    const auto bits =
        static_cast<std::uint64_t>(static_cast<std::int64_t>(std::fmin(std::fmax(number, -0x1p62L), 0x1p62L)));
    return flag.bits > 0 && flag.bits < 64 ? bits % (std::uint64_t{1} << flag.bits) : bits;
}

/// The attribute may be numbers, or a list of them in a text.
std::vector<std::uint64_t> flagListOf(const NetcdfFile::Variable& flag, std::string_view attribute)
{
    const bool ofText = flag.kind != NetcdfFile::Variable::Kind::Numbers;
    std::vector<std::uint64_t> list;
    for (const double number : flag.attributes.numbers(attribute)) {
        list.push_back(flagBitsOf(ofText && number < 10 ? number + '0' : number, flag));
    }
    for (const std::string& word : flag.attributes.words(attribute)) {
        const std::optional<double> number = ofText ? word.front() : parseNumber(word);
        if (!number) {
            return {};
        }
        list.push_back(flagBitsOf(*number, flag));
    }
    return list;
}

} // namespace

std::optional<QualityFlags> QualityFlags::of(const NetcdfFile& file, NetcdfColumn flags, bool mayBeArgos)
{
    QualityFlags scheme(std::move(flags));
    const NetcdfFile::Variable& variable = scheme.m_column.variable();
    if (scheme.readMeanings() || scheme.readAssessedBits(variable.attributes, "bit") ||
        (variable.name.starts_with("qc_") && scheme.readAssessedBits(file.groups().front().attributes, "qc_bit"))) {
        return scheme;
    }
    if (!mayBeArgos || !hasArgoScheme(file, variable)) {
        return std::nullopt;
    }
    const std::uint64_t zero = variable.kind == NetcdfFile::Variable::Kind::Numbers ? 0 : '0';
    scheme.m_bad = {{.value = zero + 3}, {.value = zero + 4}};
    return scheme;
}

/// Follows section 3.5 of the CF conventions. Where a file assesses each meaning, as ARM's do, that decides.
bool QualityFlags::readMeanings()
{
    const NetcdfFile::Variable& variable = m_column.variable();
    const char* const said = variable.attributes.contains("flag_assessments") ? "flag_assessments" : "flag_meanings";
    const std::vector<std::uint64_t> values = flagListOf(variable, "flag_values");
    const std::vector<std::uint64_t> masks = flagListOf(variable, "flag_masks");
    std::vector<std::string> meanings = variable.attributes.words(said);
    if (meanings.size() != values.size() && meanings.size() != masks.size()) { // As in "good data, bad data".
        meanings = splitList(variable.attributes.text(said));
    }
    const bool hasValues = values.size() == meanings.size();
    const bool hasMasks = masks.size() == meanings.size();
    if (meanings.empty() || (!hasValues && !hasMasks)) {
        return false;
    }
    for (std::size_t i = 0; i < meanings.size(); ++i) {
        if (meansBad(meanings[i])) {
            m_bad.push_back({hasMasks ? masks[i] : UINT64_MAX, hasValues ? std::optional(values[i]) : std::nullopt});
        }
    }
    return true;
}

/// Most of ARM's files have an attribute for each bit, such as bit_1_assessment = "Bad" for the lowest.
bool QualityFlags::readAssessedBits(const NetcdfFile::Attributes& attributes, std::string_view prefix)
{
    bool any = false;
    for (int bit = 0; bit < m_column.variable().bits; ++bit) {
        const std::string assessment = attributes.text(fmt::format("{}_{}_assessment", prefix, bit + 1));
        any = any || !assessment.empty();
        if (meansBad(assessment)) {
            m_bad.push_back({std::uint64_t{1} << bit, std::nullopt});
        }
    }
    return any;
}

bool QualityFlags::marksBad(NetcdfColumn::Place place) const
{
    const NetcdfFile::Variable& variable = m_column.variable();
    const bool ofText = variable.kind != NetcdfFile::Variable::Kind::Numbers;
    const long double flag = ofText ? m_column.text(place)[0] : m_column.number(place);
    const std::uint64_t bits = flagBitsOf(flag, variable);
    return !std::isnan(flag) && std::ranges::any_of(m_bad, [bits](const State& bad) {
        return bad.value ? (bits & bad.mask) == *bad.value : (bits & bad.mask) != 0;
    });
}

} // namespace tidemark
