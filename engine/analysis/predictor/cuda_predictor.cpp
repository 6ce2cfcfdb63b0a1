#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/analysis/predictor/predictor_kernel.h"
#include "engine/core/text.h"
#include "engine/index/backend.h"
#include "engine/index/cuda/cuda_waits.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace tidemark {
namespace {

// These mirror predictor_prelude.cuh and predictor_kernels.cuh.
constexpr unsigned scanBlocks = 256;
constexpr unsigned scanThreads = 256;
static_assert(valueShiftOf<EntryKey> == 32 && valueShiftOf<WideKey> == 64 && tagBits == 12);

struct FleetArgument {
    const void* keys = nullptr;
    std::int64_t time = 0;
    std::uint32_t count = 0;
    StationId station = 0;
    bool wide = false;
};

struct Shape {
    std::uint64_t stateBytes = 0;
    std::uint64_t outputs = 0;
    std::uint64_t scans = 0;
    std::uint64_t outputBytes = 0;
};

struct Unload {
    void operator()(cudaLibrary_t library) const
    {
        if (!gpuIsStuck()) {
            cudaLibraryUnload(library);
        }
    }
};

class CudaPredictor final : public PredictorKernel {
public:
    explicit CudaPredictor(const std::string& code)
    {
        cudaLibrary_t library = nullptr;
        const cudaError_t status =
            outcomeOf(cudaLibraryLoadData(&library, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
        m_library.reset(library);
        if (status != cudaSuccess) {
            throw PredictorError(fmt::format("the GPU cannot load it: {}", cudaGetErrorString(status)));
        }
        check(cudaLibraryGetKernel(&m_start, library, "tidemarkStart"));
        check(cudaLibraryGetKernel(&m_scan, library, "tidemarkScan"));
        check(cudaLibraryGetKernel(&m_predict, library, "tidemarkPredict"));
        std::memcpy(&m_shape, constant("tidemarkShape").data(), sizeof m_shape);
        const std::string names = constant("tidemarkOutputNames");
        m_outputs = splitList(std::string_view(names).substr(0, names.size() - 1));
        checkOutputs();

        void* state = nullptr;
        const cudaError_t allocated = outcomeOf(cudaMalloc(&state, m_shape.stateBytes));
        m_state.reset(state);
        if (allocated == cudaErrorMemoryAllocation) {
            throw PredictorError(fmt::format("its state of {} bytes does not fit on the GPU", m_shape.stateBytes));
        }
        check(allocated);
        m_rows = allocatePinned<std::byte>(mostRows * m_outputs.size() * m_shape.outputBytes);
    }

    CudaPredictor(const CudaPredictor&) = delete;
    CudaPredictor& operator=(const CudaPredictor&) = delete;
    ~CudaPredictor() override = default;

    const std::vector<std::string>& outputs() const override { return m_outputs; }

    void restart() override
    {
        m_started = false;
        m_launched = 0;
    }

    void launch(const DeviceView& index, StationId station, Time time) override
    {
        m_stream = static_cast<cudaStream_t>(index.stream);
        m_timeout = index.timeout;
        FleetArgument fleet{index.keys, time.time_since_epoch().count(), index.count, station,
                            index.width == Width::Wide};
        void* state = m_state.get();
        void* row = &m_rows[m_launched++ * m_outputs.size() * m_shape.outputBytes];
        std::array<void*, 3> arguments = {&fleet, static_cast<void*>(&state), static_cast<void*>(&row)};
        // A launch has no timeout, and can block on earlier kernels while its code loads or if the queue is full. So
        // the first run waits, with a timeout, after each kernel. So does a run on an empty index, where nothing else
        // waits for the queue.
        const bool first = !std::exchange(m_started, true);
        const auto run = [&](cudaKernel_t kernel, unsigned blocks, unsigned threads, void** with) {
            check(cudaLaunchKernel(kernel, blocks, threads, with, 0, m_stream));
            if (first || index.count == 0) {
                awaitWork(m_stream, m_timeout);
            }
        };
        if (first) {
            check(cudaMemsetAsync(state, 0, m_shape.stateBytes, m_stream));
            run(m_start, 1, 1, &arguments[1]);
        }
        if (m_shape.scans != 0) {
            run(m_scan, scanBlocks, scanThreads, arguments.data());
        }
        run(m_predict, 1, 1, arguments.data());
    }

    Readings collect() override
    {
        if (m_launched > 0) {
            awaitWork(m_stream, m_timeout);
        }
        return {m_rows.get(), std::exchange(m_launched, 0) * m_outputs.size(),
                m_shape.outputBytes == sizeof(double) ? Width::Wide : Width::Narrow};
    }

private:
    std::string constant(const char* name) const
    {
        void* address = nullptr;
        std::size_t size = 0;
        if (outcomeOf(cudaLibraryGetGlobal(&address, &size, m_library.get(), name)) != cudaSuccess) {
            throw PredictorError("it must name its outputs with TIDEMARK_OUTPUTS");
        }
        std::string bytes(size, '\0');
        check(cudaMemcpy(bytes.data(), address, size, cudaMemcpyDeviceToHost));
        return bytes;
    }

    void checkOutputs() const
    {
        const auto isName = [](const std::string& name) {
            return std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
        };
        if (m_outputs.size() != m_shape.outputs || !std::ranges::all_of(m_outputs, isName)) {
            throw PredictorError("TIDEMARK_OUTPUTS takes plain names, of letters, digits and _");
        }
        if (m_outputs.size() > maxPredictorOutputs) {
            throw PredictorError(
                fmt::format("it has {} outputs; the limit is {}", m_outputs.size(), maxPredictorOutputs));
        }
    }

    std::unique_ptr<std::remove_pointer_t<cudaLibrary_t>, Unload> m_library;
    cudaKernel_t m_start = nullptr;
    cudaKernel_t m_scan = nullptr;
    cudaKernel_t m_predict = nullptr;
    Shape m_shape;
    std::vector<std::string> m_outputs;
    std::unique_ptr<void, DeviceRelease> m_state;
    Pinned<std::byte> m_rows;
    cudaStream_t m_stream = nullptr;
    GpuTimeout m_timeout;
    std::size_t m_launched = 0;
    bool m_started = false;
};

} // namespace

int gpuArchitecture()
{
    int device = 0;
    int major = 0;
    int minor = 0;
    check(cudaGetDevice(&device));
    check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
    check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device));
    return 10 * major + minor;
}

std::unique_ptr<PredictorKernel> loadPredictor(const std::string& code)
{
    return std::make_unique<CudaPredictor>(code);
}

} // namespace tidemark
