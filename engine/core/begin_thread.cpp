#include "engine/core/begin_thread.h"

#include <pthread.h>

namespace tidemark {

void beginThread(const char* name)
{
    pthread_setname_np(pthread_self(), name);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx")) {
        asm volatile("vzeroupper");
    }
#endif
}

} // namespace tidemark
