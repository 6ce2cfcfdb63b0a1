// Which rows of a polled document are new.

#include "engine/sources/files/file_stream.h"
#include "engine/sources/live/new_rows.h"
#include "tests/support/scratch_folder.h"

#include <QTest>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// Shows NewRows one version of a document after another.
class Polls final : private SourceLog {
public:
    /// Each row is like "-60,a,1", with its time in seconds from now. Returns the readings that are passed on, and then
    /// "late" for each row that is.
    QString see(const QStringList& rows)
    {
        QByteArray text = "time,station,value\n";
        for (const QString& row : rows) {
            text += QString("%1,%2\n").arg(now + row.section(',', 0, 0).toInt()).arg(row.section(',', 1)).toUtf8();
        }
        const auto document = createFileStream(m_folder.file("data.csv", text).toStdString(), {});
        document->open(*this);
        QStringList taken;
        const std::uint64_t late = m_rows.read(*document, true, Time(std::chrono::seconds(now)), [&](const Row& row) {
            taken << QString::number(row.readings.value(0));
        });
        return (taken + QStringList(static_cast<qsizetype>(late), "late")).join(' ');
    }

private:
    static constexpr int now = 1'700'000'000;

    void report(const SourceEvent& /*event*/) override {}
    bool stopping() const override { return false; }

    ScratchFolder m_folder;
    NewRows m_rows;
};

} // namespace

class NewRowsTest : public QObject {
    Q_OBJECT

private slots:
    void aClockThatIsSetBackIsPassedOn()
    {
        Polls polls;
        QCOMPARE(polls.see({"-120,a,1"}), "1");
        QCOMPARE(polls.see({"3000,a,2"}), "2");
        QCOMPARE(polls.see({"-120,a,3"}), "3"); // A time that the station has had, with other readings.
        QCOMPARE(polls.see({"-120,a,3"}), "");
        QCOMPARE(polls.see({"-60,a,4"}), "4");
        QCOMPARE(polls.see({"0,a,5"}), "5");
        QCOMPARE(polls.see({"3000,a,2"}), "");
        QCOMPARE(polls.see({"60,a,6"}), "6");
    }

    void aFutureRowThatStaysHidesNoOthers()
    {
        Polls polls;
        QStringList log = {"-60,a,1", "3000,a,2"};
        QCOMPARE(polls.see(log), "1 2");
        QCOMPARE(polls.see(log << "0,a,3" << "1,a,4" << "2,a,5" << "3,a,6"), "3 4 5 6");
        QCOMPARE(polls.see(log), "");
        QCOMPARE(polls.see(log << "4,a,7"), "7");
    }

    void aPastThatIsFilledInOrCorrectedIsNoStepBack()
    {
        Polls polls;
        QCOMPARE(polls.see({"-90,a,1", "-10,a,2"}), "1 2");
        QCOMPARE(polls.see({"-90,a,9", "-10,a,2"}), "");
        const QStringList filled = {"-90,a,9", "-50,a,3", "-40,a,4", "-30,a,5", "-10,a,2"};
        QCOMPARE(polls.see(filled), "5 late late"); // The engine drops a lone straggler.
        QCOMPARE(polls.see(filled), "");
    }

    void anOlderVersionThatComesAgainIsNotNew()
    {
        Polls polls;
        for (int poll = 0; poll < 8; ++poll) {
            QCOMPARE(polls.see({QString("%1,a,%1").arg(poll % 4)}), poll < 4 ? QString::number(poll) : "");
        }
    }

    void whatIsNotUsedIsForgotten()
    {
        RecentEntries<int> entries;
        entries.use(0) = 7;
        for (std::size_t key = 1; key < 100; ++key) {
            entries.use(key);
            QCOMPARE(entries.use(0), 7);
            entries.age(10);
        }
        QVERIFY(entries.contains(90) && !entries.contains(70));
    }
};

QTEST_GUILESS_MAIN(NewRowsTest)
#include "new_rows_test.moc"
