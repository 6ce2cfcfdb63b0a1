#include "tests/support/emulated/emulated_gpu.h"

#include "engine/index/backend.h"

#include <cuda_runtime_api.h>

#include <chrono>
#include <cstring>
#include <future>
#include <map>
#include <mutex>
#include <sstream>

struct CUevent_st {
    std::chrono::steady_clock::time_point recorded;
};
struct CUstream_st {};

namespace tidemark::emulated {
namespace {

struct Block {
    std::size_t bytes = 0;
    bool pinned = false;
};

struct Machine {
    std::recursive_mutex mutex;
    std::map<std::string, std::size_t, std::less<>> settings;
    Counts counts;
    bool dead = false;
    bool hung = false;
    std::map<const void*, Block> blocks;
    std::map<const void*, std::unique_ptr<CUstream_st>> streams;
    std::map<const void*, std::unique_ptr<CUevent_st>> events;
    std::future<void> background;
    const void* backgroundStream = nullptr;

    void configure(std::string_view troubles)
    {
        settings = {{"driver", CUDART_VERSION}, {"cards", 1}, {"capability", 90}, {"busy", 0}, {"watchdog", 0},
                    {"memory", 8192},           {"flips", 0}, {"dies", 0},        {"hangs", 0}};
        std::istringstream items{std::string(troubles)};
        for (std::string item; std::getline(items, item, ',');) {
            settings.at(item.substr(0, item.find('='))) = std::stoul(item.substr(item.find('=') + 1));
        }
    }

    void awaitBackground()
    {
        if (background.valid()) {
            background.get();
        }
    }

    /// Counts a launch, and returns whether its kernel should run.
    bool admitLaunch()
    {
        awaitBackground();
        ++counts.launches;
        dead = dead || counts.launches == settings["dies"];
        hung = hung || counts.launches == settings["hangs"];
        return !dead && !hung;
    }
};

/// The machine is never destroyed, since the destructors of static objects may still free device memory.
Machine& machine()
{
    static Machine& one = *[] {
        auto* const made = new Machine;
        const char* const troubles = std::getenv("TIDEMARK_EMULATED_GPU");
        made->configure(troubles != nullptr ? troubles : "");
        return made;
    }();
    return one;
}

thread_local int currentDevice = 0;

cudaError_t call(const auto& work)
{
    Machine& gpu = machine();
    const std::scoped_lock lock(gpu.mutex);
    if (gpu.dead) {
        return cudaErrorIllegalAddress;
    }
    if constexpr (std::is_void_v<decltype(work(gpu))>) {
        work(gpu);
        return cudaSuccess;
    } else {
        return work(gpu);
    }
}

cudaError_t blockingCall(const auto& work)
{
    return call([&work](Machine& gpu) {
        gpu.counts.blockedCalls += gpu.hung ? 1 : 0;
        gpu.awaitBackground();
        return work(gpu);
    });
}

cudaError_t allocate(void** memory, std::size_t bytes, bool pinned)
{
    return blockingCall([=](Machine& gpu) {
        Counts& counts = gpu.counts;
        if (!pinned && counts.deviceBytes + bytes > gpu.settings["memory"] << 20) {
            return cudaErrorMemoryAllocation;
        }
        *memory = ::operator new(bytes, std::align_val_t(256));
        gpu.blocks[*memory] = {bytes, pinned};
        counts.deviceBytes += pinned ? 0 : bytes;
        counts.mostDeviceBytes = std::max(counts.mostDeviceBytes, counts.deviceBytes);
        return cudaSuccess;
    });
}

cudaError_t release(void* memory)
{
    return blockingCall([memory](Machine& gpu) {
        const Block block = gpu.blocks.at(memory);
        gpu.counts.deviceBytes -= block.pinned ? 0 : block.bytes;
        gpu.blocks.erase(memory);
        ::operator delete(memory, std::align_val_t(256));
    });
}

const Block* blockOf(const Machine& gpu, const void* address)
{
    const auto next = gpu.blocks.upper_bound(address);
    if (next == gpu.blocks.begin()) {
        return nullptr;
    }
    const auto& [start, block] = *std::prev(next);
    return address < static_cast<const char*>(start) + block.bytes ? &block : nullptr;
}

void copy(Machine& gpu, void* to, const void* from, std::size_t bytes)
{
    const auto onDevice = [&gpu](const void* address) {
        const Block* const block = blockOf(gpu, address);
        return block != nullptr && !block->pinned;
    };
    if (!gpu.hung && bytes > 0) {
        std::memcpy(to, from, bytes);
        if (gpu.settings["flips"] != 0 && onDevice(to) && onDevice(from)) {
            static_cast<unsigned char*>(to)[bytes / 2] ^= 4U;
        }
    }
}

int capabilityOf(Machine& gpu, int device)
{
    return device == 0 ? static_cast<int>(gpu.settings["capability"]) : 90;
}

} // namespace

void reset(std::string_view troubles)
{
    Machine& gpu = machine();
    const std::scoped_lock lock(gpu.mutex);
    gpu.awaitBackground();
    gpu.dead = gpu.hung = false;
    while (!gpu.blocks.empty()) {
        release(const_cast<void*>(gpu.blocks.begin()->first));
    }
    gpu.counts = {};
    gpu.configure(troubles);
    setGpuStuck(false);
}

Counts counts()
{
    const std::scoped_lock lock(machine().mutex);
    return machine().counts;
}

void launch(const std::function<void()>& kernel)
{
    call([&kernel](Machine& gpu) {
        if (gpu.admitLaunch()) {
            kernel();
        }
    });
}

void launchInBackground(const void* stream, std::function<void()> kernel)
{
    call([&](Machine& gpu) {
        if (gpu.admitLaunch()) {
            gpu.backgroundStream = stream;
            gpu.background = std::async(std::launch::async, std::move(kernel));
        }
    });
}

} // namespace tidemark::emulated

using namespace tidemark;
using namespace tidemark::emulated;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the declarations are NVIDIA's.

cudaError_t cudaGetLastError()
{
    return call([](Machine&) {});
}

const char* cudaGetErrorString(cudaError_t error)
{
    return error == cudaErrorMemoryAllocation ? "out of memory" : "an illegal memory access was encountered";
}

cudaError_t cudaDriverGetVersion(int* version)
{
    return call([=](Machine& gpu) { *version = static_cast<int>(gpu.settings["driver"]); });
}

cudaError_t cudaGetDeviceCount(int* count)
{
    return call([=](Machine& gpu) {
        *count = static_cast<int>(gpu.settings["cards"]);
        if (gpu.settings["driver"] / 1000 < CUDART_VERSION / 1000) {
            return cudaErrorInsufficientDriver;
        }
        return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
    });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device)
{
    return call([=](Machine& gpu) {
        *properties = {};
        std::snprintf(properties->name, sizeof properties->name, "Emulated GPU %d", device);
        properties->major = capabilityOf(gpu, device) / 10;
        properties->minor = capabilityOf(gpu, device) % 10;
    });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device)
{
    return call([=](Machine& gpu) {
        const std::map<cudaDeviceAttr, int> values = {
            {cudaDevAttrComputeCapabilityMajor, capabilityOf(gpu, device) / 10},
            {cudaDevAttrComputeCapabilityMinor, capabilityOf(gpu, device) % 10},
            {cudaDevAttrKernelExecTimeout, static_cast<int>(gpu.settings["watchdog"])}};
        *value = values.at(attribute);
    });
}

cudaError_t cudaSetDevice(int device)
{
    return call([=](Machine& gpu) {
        currentDevice = device;
        return device == 0 && gpu.settings["busy"] != 0 ? cudaErrorDevicesUnavailable : cudaSuccess;
    });
}

cudaError_t cudaGetDevice(int* device)
{
    return call([=](Machine&) { *device = currentDevice; });
}

cudaError_t cudaDeviceSynchronize()
{
    return blockingCall([](Machine&) {});
}

cudaError_t cudaMemGetInfo(std::size_t* freeBytes, std::size_t* totalBytes)
{
    return call([=](Machine& gpu) {
        *totalBytes = gpu.settings["memory"] << 20;
        *freeBytes = *totalBytes - gpu.counts.deviceBytes;
    });
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes)
{
    return allocate(memory, bytes, false);
}

cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/)
{
    return allocate(memory, bytes, true);
}

cudaError_t cudaFree(void* memory)
{
    return release(memory);
}

cudaError_t cudaFreeHost(void* memory)
{
    return release(memory);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address)
{
    return call([=](Machine& gpu) {
        *attributes = {};
        if (const Block* const block = blockOf(gpu, address)) {
            attributes->type = block->pinned ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
            attributes->devicePointer = const_cast<void*>(address);
        }
    });
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/)
{
    return blockingCall([=](Machine& gpu) { copy(gpu, to, from, bytes); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t /*stream*/)
{
    return call([=](Machine& gpu) { copy(gpu, to, from, bytes); });
}

cudaError_t cudaMemset(void* memory, int value, std::size_t bytes)
{
    return call([=](Machine&) { std::memset(memory, value, bytes); });
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t /*stream*/)
{
    return cudaMemset(memory, value, bytes);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest)
{
    return call([=](Machine&) { *least = *greatest = 0; });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned /*flags*/, int /*priority*/)
{
    return call([=](Machine& gpu) {
        auto made = std::make_unique<CUstream_st>();
        *stream = made.get();
        gpu.streams[*stream] = std::move(made);
    });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return call([=](Machine& gpu) { gpu.streams.erase(stream); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return call([=](Machine& gpu) {
        if (!gpu.streams.contains(stream)) {
            std::abort(); // A real runtime would crash too, now and then.
        }
        const bool busy = gpu.background.valid() && gpu.backgroundStream == stream &&
                          gpu.background.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
        return gpu.hung || busy ? cudaErrorNotReady : cudaSuccess;
    });
}

cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/)
{
    return cudaDeviceSynchronize();
}

cudaError_t cudaStreamWaitEvent(cudaStream_t /*stream*/, cudaEvent_t /*event*/, unsigned /*flags*/)
{
    return cudaGetLastError();
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/)
{
    return call([=](Machine& gpu) {
        auto made = std::make_unique<CUevent_st>();
        *event = made.get();
        gpu.events[*event] = std::move(made);
    });
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return call([=](Machine& gpu) { gpu.events.erase(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/)
{
    return call([=](Machine&) { event->recorded = std::chrono::steady_clock::now(); });
}

cudaError_t cudaEventQuery(cudaEvent_t /*event*/)
{
    return call([](Machine& gpu) { return gpu.hung ? cudaErrorNotReady : cudaSuccess; });
}

cudaError_t cudaEventSynchronize(cudaEvent_t /*event*/)
{
    return cudaDeviceSynchronize();
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    return call([=](Machine&) {
        *milliseconds = std::chrono::duration<float, std::milli>(end->recorded - start->recorded).count();
    });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
