#include "engine/core/message_limiter.h"
#include "engine/core/terminal_text.h"
#include "tests/support/manual_clock.h"

#include <QTest>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

/// A limiter that tells the first two messages of a kind.
struct Limited {
    void offer(const std::string& text, int times = 1)
    {
        while (times-- > 0) {
            limiter.offer(kindOfMessage(text), [&] { return text; });
        }
    }

    QStringList take() { return std::exchange(told, {}); }

    ManualClock clock;
    QStringList told;
    MessageLimiter limiter{2, [this](const std::string& message) { told << QString::fromStdString(message); }, clock};
};

} // namespace

class MessagesTest : public QObject {
    Q_OBJECT

private slots:
    void aFloodHidesNoOtherKind()
    {
        Limited messages;
        messages.offer("late", 1000);
        messages.offer("no room");
        QCOMPARE(messages.take(), QStringList({"late", "late", "no room"}));
        QCOMPARE(messages.limiter.untoldCounts(), std::vector<std::string>{"left out 998 more like this: late"});
        messages.limiter.tellAllCounts();
        QCOMPARE(messages.take(), QStringList{"left out 998 more like this: late"});
        QVERIFY(messages.limiter.untoldCounts().empty());
    }

    void theCountComesWhenAFloodEndsAndItsReturnIsTold()
    {
        Limited messages;
        messages.offer("late", 5);
        messages.limiter.tellDueCounts();
        QCOMPARE(messages.take().size(), 2);
        messages.clock.advance(30s);
        messages.limiter.tellDueCounts();
        QCOMPARE(messages.take(), QStringList{"left out 3 more like this: late"});
        messages.offer("late", 5);
        QCOMPARE(messages.take(), QStringList{"late (again, after 30 s)"});
    }

    void aDayOfTroubleTakesFewLinesThatCountItAll()
    {
        Limited messages;
        constexpr int offered = 86'400;
        for (int second = 0; second < offered; ++second) {
            messages.offer("late");
            messages.clock.advance(1s);
        }
        messages.limiter.tellAllCounts();
        QVERIFY(messages.told.size() < 40);
        int counted = 0;
        for (const QString& line : std::as_const(messages.told)) {
            counted += line.startsWith("left out ") ? line.section(' ', 2, 2).toInt() : 1;
        }
        QCOMPARE(counted, offered);
    }

    void aCountNamesItsPlaces()
    {
        Limited messages;
        for (const std::string file : {"a", "b", "c", "c", "d"}) {
            messages.limiter.offer("cut", file, "it is cut", [&] { return file + ": it is cut"; });
        }
        messages.limiter.tellAllCounts();
        QCOMPARE(messages.told.back(), "c, d: left out 3 more like this: it is cut");
    }

    void endlessKindsAreLimitedUntilTheyEnd()
    {
        Limited messages;
        for (int kind = 0; kind < 1000; ++kind) {
            messages.limiter.offer(std::to_string(kind), [] { return "odd"; });
        }
        QVERIFY(messages.take().size() < 40);
        messages.clock.advance(3s);
        messages.offer("no room");
        QCOMPARE(messages.take().back(), "no room");
    }

    void aKindIsWhatDoesNotVary()
    {
        QCOMPARE(kindOfMessage(R"("off line" is not a number)"), kindOfMessage(R"("a"b"c d" is not a number)"));
        QCOMPARE(kindOfMessage("the row has 3 columns"), kindOfMessage("the row has 40 columns"));
        QCOMPARE(kindOfMessage(R"(no column "t"; it has wind, rain)"), kindOfMessage(R"(no column "t"; it has salt)"));
        QVERIFY(kindOfMessage(R"("x" is not a number)") != kindOfMessage(R"("x" is not a time)"));
        QVERIFY(kindOfMessage("-999 is a code", true) != kindOfMessage("-999.9 is a code", true));
    }

    void controlCharactersBecomeText()
    {
        QCOMPARE(escapeControls("a\x1b[2J\a\r\n\x7f\u009b"), R"(a\x1b[2J\x07\x0d\x0a\x7f\u009b)");
        QCOMPARE(escapeControls("\x9b \xc2"), R"(\x9b \xc2)");
        QCOMPARE(escapeControls("Île d’Yeu 東京 °C"), "Île d’Yeu 東京 °C");
        QCOMPARE(escapeControls("a\n\tb", "\n"), "a\n\\x09b");
        QCOMPARE(escapeControlsInJson("[\"é\x7f\u009b\"]\n"), "[\"é\\u007f\\u009b\"]\n");
    }
};

QTEST_GUILESS_MAIN(MessagesTest)
#include "messages_test.moc"
