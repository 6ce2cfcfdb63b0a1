#include "engine/bench/gpu_floors.h"

#include "engine/bench/median_time.h"
#include "engine/index/cuda/device_array.h"

#include <cuda/atomic>

namespace tidemark {
namespace {

using Word = cuda::atomic_ref<std::uint32_t, cuda::thread_scope_system>;

constexpr std::uint32_t trips = 10'000;

/// The alignment gives each word a cache line of its own.
struct Words {
    alignas(128) std::uint32_t asked;
    alignas(128) std::uint32_t answered;
};

__global__ void answer(Words* words, std::uint32_t number)
{
    Word(words->answered).store(number, cuda::memory_order_relaxed);
}

/// Gives up after spinning for about half a second in total.
__global__ void answerPings(Words* words)
{
    std::uint32_t number = 0;
    for (std::uint32_t spins = 0; number < trips && spins < 40 * trips; ++spins) {
        if (Word(words->asked).load(cuda::memory_order_relaxed) > number) {
            Word(words->answered).store(++number, cuda::memory_order_relaxed);
        }
    }
}

/// Returns false if the stream finished without that answer.
bool awaitAnswer(Words& words, std::uint32_t number, cudaStream_t stream)
{
    return spinUntil(stream, [&] { return Word(words.answered).load(cuda::memory_order_acquire) == number; });
}

double launchSeconds(Words& words, cudaStream_t stream)
{
    words = {};
    std::uint32_t number = 0;
    const double seconds = medianSeconds(trips, [&] {
        answer<<<1, 1, 0, stream>>>(&words, ++number);
        check(cudaGetLastError());
        awaitAnswer(words, number, stream);
    });
    check(cudaStreamSynchronize(stream));
    return seconds;
}

double pingSeconds(Words& words, cudaStream_t stream)
{
    words = {};
    std::uint32_t number = 0;
    bool alive = true;
    answerPings<<<1, 1, 0, stream>>>(&words);
    check(cudaGetLastError());
    const double seconds = medianSeconds(trips, [&] {
        Word(words.asked).store(++number, cuda::memory_order_release);
        alive = alive && awaitAnswer(words, number, stream);
    });
    check(cudaStreamSynchronize(stream));
    return alive ? seconds : NAN;
}

double bytesPerSecond(void* to, const void* from, std::size_t bytes, cudaStream_t stream)
{
    constexpr int copies = 4;
    return copies * bytes / medianSeconds(5, [&] {
               for (int i = 0; i < copies; ++i) {
                   check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
               }
               check(cudaStreamSynchronize(stream));
           });
}

} // namespace

Floors::Gpu measureGpuFloors()
{
    constexpr std::size_t bytes = std::size_t{128} << 20;
    const Stream stream = createStream();
    const Pinned<Words> words = allocatePinned<Words>(1);
    const Pinned<std::byte> onHost = allocatePinned<std::byte>(bytes);
    DeviceResources resources;
    DeviceArray<std::byte> halves;
    std::byte* const onDevice = halves.prepare(2 * bytes, resources);

    Floors::Gpu floors;
    floors.linkBytesPerSecond = bytesPerSecond(onDevice, onHost.get(), bytes, stream.get());
    floors.deviceCopyBytesPerSecond = bytesPerSecond(onDevice + bytes, onDevice, bytes, stream.get());
    floors.launchUs = launchSeconds(words[0], stream.get()) * 1e6;
    floors.pingUs = pingSeconds(words[0], stream.get()) * 1e6;
    return floors;
}

} // namespace tidemark
