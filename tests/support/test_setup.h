#pragma once

#include "engine/index/backend.h"
#include "tests/support/waiting.h"

#include <QString>
#include <QTest>

namespace tidemark::test {

/// Why the CUDA backend cannot be used here; empty if it can.
const QString& gpuProblem();

/// For a _data function: the column "onGpu", and the rows "cpu" and "cuda".
void addBackendRows();

/// A path in the folder that TIDEMARK_TEST_DATA names; empty if that is not set.
QString dataPath(const QString& relative = {});

} // namespace tidemark::test

/// Skips the test without a GPU, or fails it if TIDEMARK_REQUIRE_GPU=1.
#define NEED_GPU_IF(condition)                                                                                         \
    do {                                                                                                               \
        if ((condition) && !tidemark::test::gpuProblem().isEmpty()) {                                                  \
            if (qEnvironmentVariable("TIDEMARK_REQUIRE_GPU") == "1") {                                                 \
                QFAIL(qPrintable(tidemark::test::gpuProblem()));                                                       \
            }                                                                                                          \
            QSKIP(qPrintable(tidemark::test::gpuProblem()));                                                           \
        }                                                                                                              \
    } while (false)

#define NEED_DATA()                                                                                                    \
    do {                                                                                                               \
        if (tidemark::test::dataPath().isEmpty()) {                                                                    \
            QSKIP("TIDEMARK_TEST_DATA is not set");                                                                    \
        }                                                                                                              \
    } while (false)
