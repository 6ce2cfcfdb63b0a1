#pragma once

#include "engine/analysis/predictor/prelude/fleet.cuh"

// The forms that a predictor may take. `File` is the TidemarkFile of users_file.cuh.

namespace tidemark_prelude {

using tidemark::Fleet;

template <class File>
concept Scans = requires { &File::State::scan; };

/// If predict() does not take the fleet, it takes the result of measure().
template <class File>
concept Measures =
    !requires(typename File::State& state, const Fleet& fleet, typename File::Row& row) { state.predict(fleet, row); };

template <class File>
using MeasuredBy = decltype(File::measured(*static_cast<const Fleet*>(nullptr)));

/// 0 if the predictor has no members.
template <class File>
inline constexpr unsigned long long stateBytes = __is_empty(typename File::State) ? 0 : sizeof(typename File::State);

/// An output that is not set stays NaN, which is an empty cell.
template <class File, class Input>
__device__ typename File::Row predictFrom(typename File::State& state, const Input& input)
{
    typename File::Row row;
    memset(&row, 0xff, sizeof row);
    state.predict(input, row);
    return row;
}

/// All that one update needs, except scan().
template <class File>
__device__ typename File::Row runOnce(typename File::State& state, const Fleet& fleet)
{
    if constexpr (Measures<File>) {
        return predictFrom<File>(state, File::measured(fleet));
    } else {
        return predictFrom<File>(state, fleet);
    }
}

} // namespace tidemark_prelude
