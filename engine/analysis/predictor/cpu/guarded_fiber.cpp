#include "engine/analysis/predictor/cpu/guarded_fiber.h"

#include "engine/analysis/predictor/predictor_compiler.h"

#include <boost/context/detail/fcontext.hpp>

#include <unistd.h>

#include <array>
#include <atomic>
#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <mutex>
#include <system_error>
#include <vector>

namespace tidemark {
namespace {

// Boost's fiber class ends a fiber by an exception, which cannot pass through a predictor. These are the calls below
// it.
namespace fcontext = boost::context::detail;
using Fault = GuardedFiber::Fault;

constexpr std::chrono::nanoseconds tickPeriod = std::chrono::milliseconds(50);
constexpr int tickSignal = SIGVTALRM;
constexpr std::array crashSignals = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE};

/// What a thread shares with the signal handlers that interrupt it.
struct FiberWatch {
    sigjmp_buf back;
    std::atomic<bool> inFiber;
    std::atomic<std::int64_t> ticksLeft;
    std::atomic<Fault> fault;
    std::atomic<const void*> address;
};

constinit thread_local FiberWatch fiberWatch{};
std::array<struct sigaction, NSIG> earlierHandlers;

[[noreturn]] void abandonFiber(Fault fault)
{
    fiberWatch.inFiber = false;
    fiberWatch.fault = fault;
    siglongjmp(fiberWatch.back, 1);
}

void onTick(int /*signal*/, siginfo_t* info, void* /*context*/)
{
    if (info->si_code != SI_TIMER) {
        return;
    }
    fiberWatch.ticksLeft -= 1 + info->si_overrun;
    if (fiberWatch.ticksLeft < 0 && fiberWatch.inFiber) {
        abandonFiber(Fault::Overdue);
    }
}

void onCrash(int signal, siginfo_t* info, void* context)
{
    const bool wasSent = info->si_code <= 0 && info->si_pid != getpid(); // A later handler may raise it again.
    if (fiberWatch.inFiber && !wasSent) {
        fiberWatch.address = info->si_addr;
        if (signal == SIGSEGV || signal == SIGBUS) {
            abandonFiber(Fault::BadAddress);
        }
        abandonFiber(signal == SIGFPE ? Fault::Division : Fault::BadInstruction);
    }
    const struct sigaction& earlier = earlierHandlers[signal];
    if ((earlier.sa_flags & (SA_SIGINFO | SA_RESETHAND)) == SA_SIGINFO) {
        earlier.sa_sigaction(signal, info, context);
        return;
    }
    sigaction(signal, &earlier, nullptr);
    raise(signal);
}

/// The signal stays unblocked in its handler, which therefore can jump out without restoring the mask.
void handleSignal(int signal, void (*handler)(int, siginfo_t*, void*))
{
    struct sigaction action{};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    sigaction(signal, &action, &earlierHandlers[signal]);
}

/// Gives a thread a stack for the handlers, and a timer. That counts processor time, so it never wakes the thread.
class WatchedThread {
public:
    WatchedThread()
    {
        static std::once_flag once;
        std::call_once(once, [] {
            handleSignal(tickSignal, onTick);
            for (const int signal : crashSignals) {
                handleSignal(signal, onCrash);
            }
        });
        sigset_t ticks;
        sigemptyset(&ticks);
        sigaddset(&ticks, tickSignal);
        pthread_sigmask(SIG_UNBLOCK, &ticks, nullptr);

        sigevent event{};
        event.sigev_notify = SIGEV_THREAD_ID;
        event.sigev_signo = tickSignal;
        event._sigev_un._tid = gettid();
        if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &m_timer) != 0) {
            throw PredictorError("no timer can watch it: " + std::generic_category().message(errno));
        }
        const stack_t stack{m_stack.data(), 0, m_stack.size()};
        sigaltstack(&stack, &m_earlierStack);
        const itimerspec period{{0, tickPeriod.count()}, {0, tickPeriod.count()}};
        timer_settime(m_timer, 0, &period, nullptr);
    }

    WatchedThread(const WatchedThread&) = delete;
    WatchedThread& operator=(const WatchedThread&) = delete;

    ~WatchedThread()
    {
        timer_delete(m_timer);
        sigaltstack(&m_earlierStack, nullptr);
    }

private:
    std::vector<char> m_stack = std::vector<char>(std::size_t{128} << 10);
    stack_t m_earlierStack{};
    timer_t m_timer{};
};

} // namespace

GuardedFiber::GuardedFiber(void* stackTop, void (*main)(tidemark_prelude::Transfer), tidemark_prelude::Link& link)
    : m_link(link), m_context(fcontext::make_fcontext(
                        stackTop, tidemark_prelude::stackBytes,
                        reinterpret_cast<void (*)(fcontext::transfer_t)>(reinterpret_cast<void (*)()>(main))))
{
    link.jump = reinterpret_cast<void (*)()>(fcontext::jump_fcontext);
    link.make = reinterpret_cast<void (*)()>(fcontext::make_fcontext);
    limitTime(std::nullopt);
}

void GuardedFiber::limitTime(std::optional<std::chrono::nanoseconds> limit)
{
    thread_local const WatchedThread watched;
    // The first tick may come at once.
    fiberWatch.ticksLeft.store(limit ? *limit / tickPeriod + 1 : INT64_MAX, std::memory_order_relaxed);
}

GuardedFiber::Fault GuardedFiber::resume()
{
    if (fiberWatch.ticksLeft < 0) {
        return Fault::Overdue;
    }
    if (sigsetjmp(fiberWatch.back, 0) != 0) {
        std::fesetround(FE_TONEAREST);
        return fiberWatch.fault;
    }
    fiberWatch.inFiber.store(true, std::memory_order_relaxed);
    m_context = fcontext::jump_fcontext(m_context, &m_link).fctx;
    fiberWatch.inFiber.store(false, std::memory_order_relaxed);
    return Fault::None;
}

const void* GuardedFiber::badAddress()
{
    return fiberWatch.address;
}

} // namespace tidemark
