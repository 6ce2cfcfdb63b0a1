#include "engine/core/begin_thread.h"

#include <QTest>

#include <pthread.h>

#include <array>
#include <cstdint>

using namespace tidemark;

class BeginThreadTest : public QObject {
    Q_OBJECT

private slots:
    void itNamesTheThread()
    {
        beginThread("a name");
        std::array<char, 16> name{};
        QCOMPARE(pthread_getname_np(pthread_self(), name.data(), name.size()), 0);
        QCOMPARE(QByteArray(name.data()), "a name");
    }

    void itClearsTheUpperHalvesOfTheVectorRegisters()
    {
#ifdef __x86_64__
        if (!__builtin_cpu_supports("avx2")) {
            QSKIP("the processor has no AVX2");
        }
        using Half = std::array<std::int64_t, 2>;
        Half before{};
        Half after{};
        // The first call binds a library's function, which might clear the registers itself.
        beginThread("test");
        asm volatile("vpcmpeqd %%ymm15, %%ymm15, %%ymm15; vextracti128 $1, %%ymm15, %0" : "=m"(before) : : "xmm15");
        beginThread("test");
        asm volatile("vextracti128 $1, %%ymm15, %0" : "=m"(after));
        QCOMPARE(before, (Half{-1, -1}));
        QCOMPARE(after, (Half{0, 0}));
#else
        QSKIP("only x86-64 has these registers");
#endif
    }
};

QTEST_GUILESS_MAIN(BeginThreadTest)
#include "begin_thread_test.moc"
