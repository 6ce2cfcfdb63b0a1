// The runtime's calls that load and launch a compiled predictor. The predictor's code is ignored: every predictor
// behaves like countingMedian in tests/support/engine/predictors.h.

#include "engine/analysis/predictor/prelude/cuda/arguments.h"
#include "engine/index/entry_key.h"
#include "tests/support/emulated/emulated_gpu.h"

#include <cuda_runtime_api.h>

#include <array>
#include <atomic>
#include <cmath>
#include <cstring>

using namespace tidemark;
using namespace tidemark::emulated;
using tidemark_prelude::PassArguments;
using tidemark_prelude::SortedArguments;

namespace {

struct Row {
    double median = NAN;
    double runs = 0;
};

double readingAt(const void* keys, std::size_t place, bool wide)
{
    return wide ? valueOf(static_cast<const WideKey*>(keys)[place])
                : widened(valueOf(static_cast<const EntryKey*>(keys)[place]));
}

Row nextRow(void* state, double median)
{
    return {median, ++*static_cast<double*>(state)};
}

/// Returns nothing if the rank slices lack it.
std::optional<double> medianIn(const SortedArguments& index)
{
    const unsigned rank = index.count / 2;
    for (std::size_t slice = 0; slice < index.slices; ++slice) {
        const unsigned* const sizeAndStart = index.sliceSizes + slice * index.sliceSizesStride;
        if (const unsigned place = rank - sizeAndStart[1]; place < sizeAndStart[0]) {
            return readingAt(index.keys, slice * index.sliceCapacity + place, index.wide);
        }
    }
    if (index.slices > 0) {
        return std::nullopt;
    }
    return index.count > 0 ? readingAt(index.keys, rank, index.wide) : NAN;
}

void predict(const SortedArguments& index)
{
    *static_cast<Row*>(index.out) = nextRow(index.state, medianIn(index).value_or(NAN));
}

void followLoneUpdate(const SortedArguments& index)
{
    const std::optional<double> median = medianIn(index);
    const Row row = nextRow(index.state, median.value_or(NAN));
    const auto words = std::bit_cast<std::array<std::uint32_t, 6>>(std::array{row.median, row.runs, row.runs});
    const std::uint64_t ticket = index.ticket | (median ? 0 : tidemark_prelude::missedBit);
    for (std::size_t i = 0; i < words.size(); ++i) {
        std::atomic_ref(static_cast<std::uint64_t*>(index.out)[i]).store(ticket << 32 | words[i]);
    }
}

double medianInPass(const PassArguments& pass, std::size_t update)
{
    if (pass.updates[update].heldAfter == 0) {
        return NAN;
    }
    unsigned rank = pass.updates[update].heldAfter / 2;
    std::size_t tile = 0;
    for (; rank >= pass.aliveInTile[tile * pass.updateCount + update]; ++tile) {
        rank -= pass.aliveInTile[tile * pass.updateCount + update];
    }
    std::size_t place = tile * tidemark_prelude::tileSize;
    while (pass.lives[place] >> 16 > update || (pass.lives[place] & 0xffff) <= update || rank-- > 0) {
        ++place;
    }
    return readingAt(pass.merged, place, pass.wide);
}

void runInPass(const PassArguments& pass)
{
    for (unsigned call = 0; call < pass.callCount; ++call) {
        static_cast<Row*>(pass.rows)[call] =
            nextRow(pass.state, medianInPass(pass, pass.calls[call].update - pass.firstUpdate));
    }
}

/// A call that fails leaves its results unwritten.
cudaError_t ifSuccessful(cudaError_t status, const auto& answer)
{
    if (status == cudaSuccess) {
        answer();
    }
    return status;
}

char anyLibrary = 0;

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the declarations are NVIDIA's.

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* /*code*/, cudaJitOption* /*jitOptions*/,
                                void** /*jitValues*/, unsigned /*jitCount*/, cudaLibraryOption* /*options*/,
                                void** /*values*/, unsigned /*count*/)
{
    return ifSuccessful(cudaDeviceSynchronize(), [=] { *library = reinterpret_cast<cudaLibrary_t>(&anyLibrary); });
}

cudaError_t cudaLibraryUnload(cudaLibrary_t /*library*/)
{
    return cudaDeviceSynchronize();
}

/// A kernel is its name, which is a literal.
cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t /*library*/, const char* name)
{
    return ifSuccessful(cudaGetLastError(), [=] { *kernel = reinterpret_cast<cudaKernel_t>(const_cast<char*>(name)); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* /*config*/, const void* kernel, void** arguments)
{
    launch([=, name = std::string_view(static_cast<const char*>(kernel))] {
        if (name == "tidemarkPredict") {
            predict(*static_cast<const SortedArguments*>(arguments[0]));
        } else if (name == "tidemarkLone") {
            followLoneUpdate(*static_cast<const SortedArguments*>(arguments[0]));
        } else if (name == "tidemarkPass") {
            runInPass(*static_cast<const PassArguments*>(arguments[0]));
        }
    });
    return cudaGetLastError();
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
