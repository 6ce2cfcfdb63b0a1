#include "engine/net/mapping_guard.h"

#include "engine/net/link_error.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <mutex>

namespace tidemark {
namespace {

/// A signal handler can take no lock, so the mappings are in a fixed table of atomics. A slot with no size is free.
struct GuardedMapping {
    std::atomic<std::byte*> start;
    std::atomic<std::size_t> size;
    std::atomic<bool> lost;
};

std::array<GuardedMapping, 1024> guardedMappings;
struct sigaction earlierBusHandler;

/// The memory is filled before it is moved into place, because other threads may be reading there.
bool replaceMapping(GuardedMapping& mapping)
{
    const std::size_t size = mapping.size;
    mapping.lost = true;
    void* const memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory != MAP_FAILED && mremap(std::memset(memory, 0xff, size), size, size, MREMAP_MAYMOVE | MREMAP_FIXED,
                                          mapping.start.load()) != MAP_FAILED;
}

void onBusError(int signal, siginfo_t* info, void* /*context*/)
{
    const int interruptedErrno = errno;
    const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
    auto* const hit = std::ranges::find_if(guardedMappings, [&](const GuardedMapping& mapping) {
        const auto start = reinterpret_cast<std::uintptr_t>(mapping.start.load());
        return start != 0 && address - start < mapping.size;
    });
    if (info->si_code != BUS_ADRERR || hit == guardedMappings.end() || !replaceMapping(*hit)) {
        sigaction(signal, &earlierBusHandler, nullptr);
        raise(signal);
    }
    errno = interruptedErrno;
}

void handleBusErrors()
{
    struct sigaction action{};
    action.sa_sigaction = onBusError;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, &earlierBusHandler);
}

} // namespace

MappingGuard::MappingGuard(std::span<std::byte> mapping)
{
    static std::once_flag installed;
    std::call_once(installed, handleBusErrors);
    for (; m_slot < guardedMappings.size(); ++m_slot) {
        GuardedMapping& slot = guardedMappings.at(m_slot);
        if (std::size_t none = 0; slot.size.compare_exchange_strong(none, mapping.size())) {
            slot.lost = false;
            slot.start = mapping.data();
            return;
        }
    }
    throw LinkError("too many rings are open");
}

MappingGuard::~MappingGuard()
{
    guardedMappings[m_slot].start = nullptr;
    guardedMappings[m_slot].size = 0;
}

bool MappingGuard::hasLostFile() const
{
    return guardedMappings[m_slot].lost;
}

} // namespace tidemark
