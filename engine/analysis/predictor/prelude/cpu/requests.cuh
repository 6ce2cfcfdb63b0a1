#pragma once

#include "engine/analysis/predictor/prelude/cpu/language.cuh"
#include "engine/analysis/predictor/prelude/cpu/link.h"

// The predictor's side of the link to the host.

namespace tidemark_prelude {

inline Link* link = nullptr;
inline void* hostContext = nullptr;

inline Transfer jump(void* context, void* data)
{
    return reinterpret_cast<Transfer (*)(void*, void*)>(link->jump)(context, data);
}

inline unsigned long long ask(Request request)
{
    link->request = request;
    hostContext = jump(hostContext, nullptr).context;
    return link->answer;
}

/// The host does not answer these.
[[noreturn]] inline void giveUp(Request request)
{
    ask(request);
    __builtin_trap();
}

} // namespace tidemark_prelude

inline int printf(const char* format, ...)
{
    using tidemark_prelude::link;
    __builtin_va_list arguments;
    __builtin_va_start(arguments, format);
    const int length = __builtin_vsnprintf(link->text, sizeof link->text, format, arguments);
    __builtin_va_end(arguments);
    ask(tidemark_prelude::Request::Print);
    return length;
}

[[noreturn]] inline void __trap()
{
    giveUp(tidemark_prelude::Request::Trap);
}

#define assert(...) ((__VA_ARGS__) ? static_cast<void>(0) : __trap())
