#include "engine/analysis/predictor/predictor_state.h"

#include "engine/analysis/saved_state.h"

#include <cereal/types/optional.hpp>

namespace tidemark {
namespace {

/// Bytes without their blocks of zeros. A state of megabytes is mostly an array by station id, of which little is used,
/// and the saved size decides how far apart a recording's keyframes are.
struct SparseBytes {
    static constexpr std::size_t blockBytes = 256;

    std::uint64_t size = 0;
    std::vector<std::uint32_t> starts;
    std::string blocks;

    static SparseBytes of(std::string_view bytes)
    {
        static constexpr std::array<char, blockBytes> zeros = {};
        SparseBytes sparse{bytes.size(), {}, {}};
        for (std::size_t start = 0; start < bytes.size(); start += blockBytes) {
            const std::string_view block = bytes.substr(start, blockBytes);
            if (block != std::string_view(zeros.data(), block.size())) {
                sparse.starts.push_back(static_cast<std::uint32_t>(start));
                sparse.blocks += block;
            }
        }
        return sparse;
    }

    std::string whole(std::size_t mostBytes) const
    {
        if (size > mostBytes) {
            throw DamagedState();
        }
        std::string bytes(size, '\0');
        std::string_view left = blocks;
        for (const std::uint32_t start : starts) {
            const std::string_view block = left.substr(0, blockBytes);
            if (start + block.size() > size) {
                throw DamagedState();
            }
            block.copy(&bytes[start], block.size());
            left.remove_prefix(block.size());
        }
        return bytes;
    }
};

/// Recordings hold these bytes. A change needs a new version in the key that PredictorHost makes.
void archivePredictorState(auto& archive, auto& state, SparseBytes& members)
{
    archive(state.fleet.ids, state.fleet.idCount, state.fleet.width, state.updates, state.lastInterval, members.size,
            members.starts, members.blocks);
}

PredictorState readPredictorState(const AnalysisState& saved, std::size_t part, std::size_t mostBytes)
{
    PredictorState state;
    SparseBytes members;
    readState(bytesOfPart(saved, part), 0, [&](auto& archive) { archivePredictorState(archive, state, members); });
    if (state.fleet.width > Width::Wide) {
        throw DamagedState();
    }
    state.members = members.whole(mostBytes);
    return state;
}

} // namespace

void addPredictorState(const PredictorState& state, const std::string& key, AnalysisState& to)
{
    SparseBytes members = SparseBytes::of(state.members);
    const std::string part = writeState([&](auto& archive) { archivePredictorState(archive, state, members); });
    addPart(key, part, to);
}

std::optional<PredictorState> findPredictorState(const AnalysisState& saved, const std::string& key,
                                                 std::size_t mostBytes)
{
    const auto found = std::ranges::find(saved.keys, key);
    if (found == saved.keys.end()) {
        return std::nullopt;
    }
    try {
        return readPredictorState(saved, static_cast<std::size_t>(found - saved.keys.begin()), mostBytes);
    } catch (const DamagedState&) {
        throw std::runtime_error("the saved state of the predictor is damaged");
    }
}

} // namespace tidemark
