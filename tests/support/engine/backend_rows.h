#pragma once

#include <QTest>

namespace tidemark {

/// Adds the columns `onGpu` and `batchSize`, and a row for each backend with a small, a medium and a large batch.
inline void addBackendAndBatchRows()
{
    QTest::addColumn<bool>("onGpu");
    QTest::addColumn<int>("batchSize");
    for (const bool onGpu : {false, true}) {
        for (const int batchSize : {1, 30, 100'000}) {
            QTest::addRow("%s/%d", onGpu ? "cuda" : "cpu", batchSize) << onGpu << batchSize;
        }
    }
}

} // namespace tidemark
