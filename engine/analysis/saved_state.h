#pragma once

// The analysis state is saved with cereal's binary archive. A type takes part by listing its members in a template
// `serialize`, which needs none of cereal's headers; they are slow to compile, so no other header includes this one.
//
// Recordings hold these bytes, so the order and the types of the members in every `serialize` are a file format.

#include "engine/analysis/damaged_state.h"
#include "engine/analysis/saved_reading.h"
#include "engine/core/alert.h"
#include "engine/core/analysis_state.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <algorithm>
#include <bit>
#include <sstream>

namespace tidemark {

class StateReader final : public cereal::BinaryInputArchive {
public:
    StateReader(std::istream& stream, int version) : BinaryInputArchive(stream), m_version(version) {}

    int version() const { return m_version; }

private:
    int m_version;
};

} // namespace tidemark

// cereal allocates whatever size the input names before it reads any element. These overloads take the place of its
// own and grow the container as they read, so a damaged size runs out of input and not out of memory.
namespace cereal {

template <typename T>
void load(BinaryInputArchive& archive, std::vector<T>& elements)
{
    size_type size = 0;
    archive(make_size_tag(size));
    for (elements.clear(); elements.size() < size;) {
        archive(elements.emplace_back());
    }
}

inline void load(BinaryInputArchive& archive, std::string& text)
{
    constexpr size_type bytesAtOnce = 65'536;
    size_type size = 0;
    archive(make_size_tag(size));
    for (text.clear(); text.size() < size;) {
        const std::size_t done = text.size();
        text.resize(std::min(size, done + bytesAtOnce));
        archive(binary_data(&text[done], text.size() - done));
    }
}

/// For a `serialize` that also reads the layout of version 1. It is here so that the archive's type finds it.
inline bool isVersion1(BinaryInputArchive& archive)
{
    return dynamic_cast<tidemark::StateReader&>(archive).version() == 1;
}

inline bool isVersion1(BinaryOutputArchive& /*archive*/)
{
    return false;
}

} // namespace cereal

namespace tidemark {

static_assert(std::endian::native == std::endian::little, "the binary archive writes numbers as they lie in memory");

template <typename Archive>
void serialize(Archive& archive, Alert::Case& found)
{
    archive(found.time, found.station, SavedReading{found.value}, found.flag);
}

template <typename Archive>
void serialize(Archive& archive, Alert& alert)
{
    archive(alert.cause, alert.byRule, alert.message, alert.cases, alert.limits, alert.live);
}

/// Calls `write` with a cereal archive, and returns the bytes that it wrote.
std::string writeState(const auto& write)
{
    std::ostringstream stream;
    cereal::BinaryOutputArchive archive(stream);
    write(archive);
    return std::move(stream).str();
}

/// Calls `read` with a cereal archive of these bytes, which are of this version. Throws DamagedState.
void readState(std::string bytes, int version, const auto& read)
{
    std::istringstream stream(std::move(bytes));
    StateReader archive(stream, version);
    try {
        read(archive);
    } catch (const cereal::Exception&) {
        throw DamagedState();
    }
}

inline void addPart(const std::string& key, const std::string& bytes, AnalysisState& to)
{
    to.state += writeState([&](auto& archive) { archive(bytes); });
    to.keys.push_back(key);
}

/// Parts count from 0. Throws DamagedState.
inline std::string bytesOfPart(const AnalysisState& saved, std::size_t part)
{
    std::string bytes;
    readState(saved.state, 0, [&](auto& archive) {
        for (std::size_t i = 0; i <= part; ++i) {
            archive(bytes);
        }
    });
    return bytes;
}

} // namespace tidemark
