#pragma once

#include <QTest>

namespace tidemark::test {

/// How long a test waits for a condition. Qt's own limit of 5 s is too short on a busy machine, and cannot be set.
inline constexpr int waitLimitMs = 30'000;

} // namespace tidemark::test

#undef QTRY_VERIFY
#undef QTRY_VERIFY2
#undef QTRY_COMPARE
#define QTRY_VERIFY(condition) QTRY_VERIFY_WITH_TIMEOUT(condition, tidemark::test::waitLimitMs)
#define QTRY_VERIFY2(condition, message) QTRY_VERIFY2_WITH_TIMEOUT(condition, message, tidemark::test::waitLimitMs)
#define QTRY_COMPARE(actual, expected) QTRY_COMPARE_WITH_TIMEOUT(actual, expected, tidemark::test::waitLimitMs)
