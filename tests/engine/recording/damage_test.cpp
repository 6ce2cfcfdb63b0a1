#include "engine/recording/chunk_cells.h"
#include "engine/recording/recording_file.h"
#include "engine/recording/storage/log_layout.h"
#include "tests/engine/recording/read_back.h"
#include "tests/support/engine/scripted_source.h"
#include "tests/support/scratch_folder.h"

#include <QTest>

using namespace tidemark;
using namespace tidemark::test;

namespace {

constexpr qsizetype pageBytes = logPageBytes;

/// Updates of 20 stations, a second apart, with readings that do not compress.
Script mooringScript(int updates, std::size_t readings)
{
    std::mt19937 random(5);
    Script script;
    for (int n = 0; n < updates; ++n) {
        script.push_back({fmt::format("mooring-{:02}", n % 20), at(n), std::vector<float>(readings)});
        std::ranges::generate(script.back().readings, [&] { return std::generate_canonical<float, 24>(random); });
    }
    return script;
}

QByteArray withBitFlipped(QByteArray file, qsizetype offset, unsigned bit)
{
    file[offset] = static_cast<char>(file[offset] ^ (1 << bit));
    return file;
}

QByteArray withZeros(QByteArray file, qsizetype offset, qsizetype size)
{
    std::fill_n(file.begin() + offset, std::min(size, file.size() - offset), '\0');
    return file;
}

/// SQLite's header and schema, both ends of every page, and some places anywhere.
std::vector<qsizetype> offsetsToDamage(const QByteArray& file, std::mt19937& random)
{
    std::vector<qsizetype> offsets;
    const auto add = [&](qsizetype from, qsizetype to, qsizetype stride) {
        for (qsizetype offset = from; offset < to; offset += stride) {
            offsets.push_back(offset);
        }
    };
    add(0, 116, 1);
    add(file.indexOf("CREATE TABLE") - 32, pageBytes, 5);
    for (qsizetype page = pageBytes; page < file.size(); page += pageBytes) {
        add(page, page + 14, 1);
        add(page + pageBytes - 10, page + pageBytes, 1);
    }
    for (int i = 0; i < 100; ++i) {
        offsets.push_back(static_cast<qsizetype>(random() % file.size()));
    }
    return offsets;
}

} // namespace

class DamageTest : public QObject {
    Q_OBJECT

private slots:
    void oneFlippedBitCostsNothing()
    {
        const QByteArray file = record(mooringScript(4000, 1));
        QVERIFY(file.contains("mooring-00"));
        std::mt19937 random(1);
        int told = 0;
        for (const qsizetype offset : offsetsToDamage(file, random)) {
            const unsigned bit = random() % 8;
            const Replay damaged = replay(withBitFlipped(file, offset, bit));
            QVERIFY2(damaged.right && damaged.updates == 4000 && damaged.lost == 0,
                     fmt::format("bit {} of byte {}: {}", bit, offset, damaged.messages.data()).c_str());
            told += damaged.messages.contains("it is damaged") ? 1 : 0;
        }
        QVERIFY(told > 50); // The other bits lie in free space, or in parts that a replay does not need.
    }

    /// Parity alone could not rebuild them all.
    void aFlippedBitInEveryBlockCostsNothing()
    {
        QByteArray file = record(mooringScript(4000, 4));
        const QByteArrayView startOfLogBlock("\x89TM3\x01\x00", 6);
        for (qsizetype block = 0; (block = file.indexOf(startOfLogBlock, block + 1)) >= 0;) {
            file = withBitFlipped(file, block + qsizetype{sizeof(BlockHeader)}, 3);
        }
        const Replay damaged = replay(file);
        QVERIFY2(damaged.right && damaged.updates == 4000, damaged.messages);
        QVERIFY(damaged.messages.contains("it is damaged"));
    }

    void anotherVersionNumberIsDamageOnlyIfOneBitOff()
    {
        constexpr qsizetype versionOffset = 63;
        QByteArray file = record(mooringScript(100, 1));
        for (unsigned bit = 0; bit < 8; ++bit) {
            QCOMPARE(replay(withBitFlipped(file, versionOffset, bit)).updates, 100U);
        }
        file[versionOffset] = 4;
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, replay(file));
    }

    void oneZeroedPageCostsNothing_data()
    {
        QTest::addColumn<int>("readings");
        QTest::addColumn<int>("stride");
        QTest::newRow("small") << 1 << 1;
        QTest::newRow("with two groups of parity") << 80 << 5;
    }

    void oneZeroedPageCostsNothing()
    {
        QFETCH(const int, readings);
        QFETCH(const int, stride);
        const QByteArray file = record(mooringScript(4000, readings));
        for (qsizetype page = 0; page < file.size() / pageBytes; page += page < 8 ? 1 : stride) {
            const Replay damaged = replay(withZeros(file, page * pageBytes, pageBytes));
            QVERIFY2(damaged.right && damaged.updates == 4000,
                     fmt::format("page {}: {}", page, damaged.messages.data()).c_str());
        }
    }

    void replayGoesOnFromTheKeyframeAfterAHole()
    {
        const QByteArray file = record(mooringScript(4000, 80));
        const Replay damaged = replay(withZeros(file, file.size() / 3, 6 * pageBytes));
        QVERIFY(damaged.right);
        QVERIFY2(damaged.lost > 0 && damaged.lost < 800, damaged.messages);
        QCOMPARE(damaged.updates + damaged.lost, 4000U);
        QVERIFY(damaged.messages.contains(" of 4000 are lost"));
    }

    void aCutOffEndCostsItsShareAndIsCounted()
    {
        const QByteArray file = record(mooringScript(4000, 80));
        QCOMPARE(replay(file.chopped(1)).updates, 4000U);
        for (const int percent : {25, 50, 90}) {
            const Replay cut = replay(file.left(file.size() * percent / 100));
            QVERIFY(cut.right);
            QVERIFY2(cut.updates > 4000U * (percent - 15) / 100, cut.messages);
            QCOMPARE(cut.updates + cut.lost, 4000U);
        }
    }

    /// Such a recording has not counted the updates of its last chunk.
    void theLostEndOfAnUnclosedRecordingIsTold()
    {
        const std::string path = m_folder.path("open.tidemark");
        {
            RecordingFile log(path, true);
            CellEncoder cells;
            log.put(RecordedTable::Alerts, 0, cells.text(std::string(9000, 'x')).bytes());
            log.commit({}); // A checkpoint. The rows that follow are too short for another.
            const Chunk chunk{
                {{.time = at(0), .position = at(0), .count = 1}}, ReadingBuffer(std::array{1.0F}), 0, "a", {1}};
            for (std::uint64_t key = 0; key < 2; ++key) {
                cells.clear().count(key).integer(0).integer(0).count(0).count(0).count(0);
                log.put(RecordedTable::ChunkIndex, key, cells.array(std::string(), Packing::Plain).count(0).bytes());
            }
            encodeChunk(chunk, Packing::Plain, cells.clear());
            log.put(RecordedTable::Chunks, 0, cells.bytes());
            log.commit({});
        }
        ReadBack read(path);
        QCOMPARE(read.next()->station, "a");
        QVERIFY(!read.next());
        QVERIFY2(read.messages.find("all updates from 2 on are lost") != std::string::npos, read.messages.c_str());
    }

    /// The last commits of such a log are in neither its head nor its index.
    void aLogThatWasNeverClosedIsReadToItsEnd()
    {
        const std::string path = m_folder.path("open.tidemark");
        constexpr std::uint64_t rows = 100;
        const std::string filler(900, 'x');
        {
            RecordingFile log(path, true);
            CellEncoder cells;
            for (std::uint64_t key = 0; key < rows; ++key) {
                log.put(RecordedTable::Alerts, key, cells.clear().count(key).text(filler).bytes());
                log.commit({{.updates = key}});
            }
        }
        const QByteArray file = m_folder.read("open.tidemark");
        for (const QByteArray& contents :
             {file, withZeros(file, 0, 2 * pageBytes), withZeros(file, 6 * pageBytes, pageBytes)}) {
            const std::unique_ptr<RowStore> store = openRowStore(m_folder.write("open.tidemark", contents));
            QCOMPARE(store->endOfLatestRows(RecordedTable::Alerts), rows);
            for (std::uint64_t key = 0; key < rows; ++key) {
                std::uint64_t found = rows;
                store->get(RecordedTable::Alerts, key, [&](StoredRow row) { found = row.count(); });
                QCOMPARE(found, key);
            }
        }
    }

private:
    struct Replay {
        /// Whether every update and every station's state was as recorded, and in order.
        bool right = true;
        std::uint64_t updates = 0;
        std::uint64_t lost = 0;
        QByteArray messages = {};
    };

    QByteArray record(Script script)
    {
        m_script = std::move(script);
        {
            EngineSettings settings{BackendChoice::Cpu};
            settings.batchLimit = 100;
            Engine engine(settings);
            engine.startRecording(m_folder.path("run.tidemark"), true);
            play(engine, m_script);
        }
        return m_folder.read("run.tidemark");
    }

    Replay replay(const QByteArray& file)
    {
        ReadBack read(m_folder.write("damaged.tidemark", file));
        Replay result;
        while (const std::optional<ReadBack::Named> named = read.next()) {
            if (namesAStation(named->step.kind)) {
                const auto number = static_cast<std::uint64_t>((named->step.time - at(0)) / 1s);
                const bool isUpdate = named->step.kind == StepKind::Update;
                const std::uint64_t passed = result.updates + read.lost;
                result.right =
                    result.right && (isUpdate ? number == passed : number < passed && number + 20 >= passed) &&
                    named->station == m_script.at(number).station && named->readings == m_script.at(number).readings;
                result.updates += isUpdate ? 1 : 0;
            }
        }
        result.lost = read.lost;
        result.messages = QByteArray::fromStdString(read.messages);
        return result;
    }

    ScratchFolder m_folder;
    Script m_script;
};

QTEST_GUILESS_MAIN(DamageTest)
#include "damage_test.moc"
