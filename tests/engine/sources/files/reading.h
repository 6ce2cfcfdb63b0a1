#pragma once

#include "engine/sources/source_spec.h"

#include <QStringList>

namespace tidemark::test {

/// Plays some inputs to their end, and holds what they gave.
struct Reading {
    /// Inputs may have options of their own.
    explicit Reading(const QStringList& inputs, const ColumnChoice& choice = {});

    /// Like "b1 2026-01-31T12:00:00 1.5 2|b2 ...". Times in 1970's first day are written as seconds.
    QString updates;
    /// Notes, the first bad rows and the error that ended the run, a line each.
    QString messages;
    std::uint64_t skipped = 0;
    std::uint64_t missing = 0;
    std::string unit;
};

} // namespace tidemark::test

/// For a test whose data has the columns "updates" and "message". An empty message stands for no warning or bad row.
#define COMPARE_READING(reading)                                                                                       \
    do {                                                                                                               \
        QFETCH(const QString, updates);                                                                                \
        QFETCH(const QString, message);                                                                                \
        const tidemark::test::Reading& got = reading;                                                                  \
        QVERIFY2(got.updates == updates, qPrintable(got.updates + '\n' + got.messages));                               \
        QVERIFY2(message.isEmpty() ? got.skipped == 0 && !got.messages.contains("warning")                             \
                                   : got.messages.contains(message),                                                   \
                 qPrintable(got.messages));                                                                            \
    } while (false)
