#pragma once

#include "engine/formats/netcdf/netcdf_file.h"

namespace tidemark {

/// CF's ragged arrays tie each sample to an instance, which is its profile or station: by a count for each instance, or
/// by an index for each sample. Its functions throw InputError.
class RaggedTie {
public:
    /// The instance of a sample that has none.
    static constexpr std::size_t nowhere = SIZE_MAX;

    /// Follows one or two ties from a dimension of samples to one of instances, such as from a sample to its profile,
    /// and on to the profile's station. Nothing if there is no such way.
    static std::optional<RaggedTie> between(const NetcdfFile& file, int samples, int instances);

    /// Returns the instance of each of these samples.
    std::vector<std::size_t> instancesOf(std::size_t first, std::size_t count) const;

private:
    /// Nothing unless the variable ties these samples to something.
    static std::optional<RaggedTie> by(const NetcdfFile& file, const NetcdfFile::Variable& variable, int samples);

    RaggedTie(const NetcdfFile& file, const NetcdfFile::Variable& variable, int instances)
        : m_file(&file), m_variable(&variable), m_instances(instances)
    {
    }

    const NetcdfFile* m_file;
    const NetcdfFile::Variable* m_variable;
    int m_instances;
    /// For a tie by counts: where each instance's samples end.
    std::optional<std::vector<std::size_t>> m_ends;
    /// For two ties: where the second leads from each instance of the first.
    std::optional<std::vector<std::size_t>> m_onward;
};

} // namespace tidemark
