#include "engine/formats/netcdf/ragged_tie.h"

#include "engine/core/input_error.h"

#include <algorithm>

namespace tidemark {
namespace {

/// A ragged array refers to its dimensions by name, and other groups may use the same names.
const std::vector<NetcdfFile::Variable>& variablesBeside(const NetcdfFile& file, int dimension)
{
    return file.groups()[file.dimension(dimension).group].variables;
}

} // namespace

std::optional<RaggedTie> RaggedTie::by(const NetcdfFile& file, const NetcdfFile::Variable& variable, int samples)
{
    if (variable.dimensions.size() != 1 || variable.kind != NetcdfFile::Variable::Kind::Numbers) {
        return std::nullopt;
    }
    if (variable.attributes.text("sample_dimension") == file.dimension(samples).name) {
        RaggedTie tie(file, variable, variable.dimensions[0]);
        tie.m_ends.emplace();
        std::size_t end = 0;
        for (const long double count : file.readNumbers(variable, file.wholeOf(variable))) {
            if (count > file.dimension(samples).length - end) {
                throw InputError(variable.name + " counts more samples than there are");
            }
            end += count > 0 ? static_cast<std::size_t>(count) : 0;
            tie.m_ends->push_back(end);
        }
        return tie;
    }
    const std::string instances = variable.attributes.text("instance_dimension");
    if (variable.dimensions[0] != samples || instances.empty()) {
        return std::nullopt;
    }
    for (const NetcdfFile::Variable& other : variablesBeside(file, samples)) {
        if (!other.dimensions.empty() && file.dimension(other.dimensions[0]).name == instances) {
            return RaggedTie(file, variable, other.dimensions[0]);
        }
    }
    return std::nullopt;
}

std::optional<RaggedTie> RaggedTie::between(const NetcdfFile& file, int samples, int instances)
{
    for (const NetcdfFile::Variable& variable : variablesBeside(file, samples)) {
        std::optional<RaggedTie> tie = by(file, variable, samples);
        if (!tie) {
            continue;
        }
        if (tie->m_instances == instances) {
            return tie;
        }
        for (const NetcdfFile::Variable& other : variablesBeside(file, samples)) {
            if (const auto next = by(file, other, tie->m_instances); next && next->m_instances == instances) {
                tie->m_onward = next->instancesOf(0, file.dimension(tie->m_instances).length);
                return tie;
            }
        }
    }
    return std::nullopt;
}

std::vector<std::size_t> RaggedTie::instancesOf(std::size_t first, std::size_t count) const
{
    std::vector<std::size_t> instances;
    if (m_ends) {
        auto end = std::ranges::upper_bound(*m_ends, first);
        for (std::size_t sample = first; sample - first < count; ++sample) {
            end = std::find_if(end, m_ends->end(), [sample](std::size_t each) { return each > sample; });
            instances.push_back(end == m_ends->end() ? nowhere : static_cast<std::size_t>(end - m_ends->begin()));
        }
    } else {
        const std::size_t length = m_file->dimension(m_instances).length;
        for (const long double index : m_file->readNumbers(*m_variable, {{first}, {count}})) {
            instances.push_back(index >= 0 && index < length ? static_cast<std::size_t>(index) : nowhere);
        }
    }
    if (m_onward) {
        for (std::size_t& instance : instances) {
            instance = instance < m_onward->size() ? (*m_onward)[instance] : nowhere;
        }
    }
    return instances;
}

} // namespace tidemark
