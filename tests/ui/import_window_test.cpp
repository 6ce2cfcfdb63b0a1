#include "engine/sources/inputs.h"
#include "tests/support/ui/window_fixture.h"
#include "ui/models/preview_model.h"
#include "ui/models/workspace/recent_files.h"

#include <QAbstractItemModelTester>
#include <QProgressBar>

#include <atomic>
#include <thread>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// Runs a real source, but holds its load at a tenth of the way until it is stopped.
class HeldLoad final : public Source, private SourceOutput {
public:
    explicit HeldLoad(const SourceSpec& spec) : m_source(createSource(spec)) {}

    bool isLive() const override { return false; }

    void run(SourceOutput& output) override
    {
        m_output = &output;
        m_source->run(*this);
    }

    /// Shared, because the engine destroys the source when it is removed.
    const std::shared_ptr<std::atomic<bool>> readOnAfterStop = std::make_shared<std::atomic<bool>>(false);

private:
    void report(const SourceEvent& event) override
    {
        m_output->report(event);
        if (const auto* const progress = std::get_if<LoadProgress>(&event);
            progress != nullptr && progress->share >= 0.1) {
            *readOnAfterStop = stopping();
            while (!stopping()) {
                std::this_thread::yield();
            }
        }
    }

    bool stopping() const override { return m_output->stopping(); }
    StationId station(std::string_view name) override { return m_output->station(name); }
    bool send(const SourceStep& step, const Fill& fill) override { return m_output->send(step, fill); }
    void sendReceived(std::span<const SourceStep> /*updates*/, Instant /*arrived*/) override {}

    std::unique_ptr<Source> m_source;
    SourceOutput* m_output = nullptr;
};

} // namespace

class ImportWindowTest : public WindowFixture {
    Q_OBJECT

    static constexpr const char* logger =
        "Date Time;Temp (°C) S/N 7;RH (%)\n02.01.2026 05:00;7,5;-9\n03.01.2026 05:00;8;80\n";

    QAbstractItemModel* rows() const { return shown<QTableView>(dialog(), "preview")->model(); }
    QString previewed(int row, int column) const { return rows()->index(row, column).data().toString(); }

private slots:
    void thePreviewFollowsEditsAndTheChoicesAreRemembered()
    {
        drop(m_folder.write("first.csv", logger));
        const QAbstractItemModelTester tester(rows());
        type(shown<QComboBox>(dialog(), "value"), "rh");
        QTRY_VERIFY(label("finding").contains("--date-order"));
        pick(shown<QComboBox>(dialog(), "date-order"), "dmy");
        QTRY_COMPARE(previewed(0, PreviewModel::When), "2026-01-02 05:00:00");
        QVERIFY2(label("finding").contains("semicolons"), qPrintable(label("finding")));
        QCOMPARE(previewed(0, PreviewModel::Readings), "-9");
        type(shown<QLineEdit>(dialog(), "missing"), "-9");
        QTRY_COMPARE(previewed(0, PreviewModel::Readings), "missing");
        type(shown<QComboBox>(dialog(), "value"), "temp");
        QTRY_COMPARE(previewed(0, PreviewModel::Readings), "7.5");
        clickOk(dialog());
        QTRY_COMPARE(plot("fleetPlot")->yAxis->label(), "Temp (°C)");
        const ColumnChoice chosen = m_monitor->sources().source(0).spec.columns;
        QCOMPARE(recentFiles().front().columns, chosen);

        drop(m_folder.write("second.csv", logger));
        QTRY_COMPARE(cell(0, SourcesModel::Title), "second.csv");
        QCOMPARE(m_monitor->sources().source(0).spec.columns, chosen);

        click(m_window.get(), "add");
        type(shown<QPlainTextEdit>(dialog(), "paths"), m_folder.file("third.csv", logger));
        QTRY_COMPARE(shown<QLineEdit>(dialog(), "missing")->text(), "-9");
        type(shown<QPlainTextEdit>(dialog(), "paths"), m_folder.file("other.csv", "value\n-9\n"));
        QTRY_COMPARE(previewed(0, PreviewModel::Readings), "-9");
    }

    void rawBinaryHasItsOwnFields()
    {
        drop(m_folder.write("samples.bin", "\x01\x02\x03\x04"));
        QVERIFY(shown<QLineEdit>(dialog(), "length") == nullptr);
        type(shown<QComboBox>(dialog(), "raw"), "u8");
        QTRY_COMPARE(previewed(0, PreviewModel::Readings), "1  2  3  4");
        type(shown<QLineEdit>(dialog(), "length"), "3");
        QTRY_COMPARE(previewed(1, PreviewModel::Readings), "4");
    }

    void aLongLoadShowsProgressAndCanBeCancelled()
    {
        const std::string file = m_folder.write("long.csv", "value\n1\n" + QByteArray(1 << 23, '\n'));
        const SourceSpec spec{{file}, {}, {}, false};
        auto load = std::make_unique<HeldLoad>(spec);
        const auto readOnAfterStop = load->readOnAfterStop;
        m_monitor->engine().removeAllSources();
        m_monitor->engine().addSource(spec, std::move(load));
        QTRY_VERIFY_WITH_TIMEOUT(shown<QProgressBar>(m_window.get(), "loading") != nullptr &&
                                     shown<QProgressBar>(m_window.get(), "loading")->value() >= 10,
                                 30'000);
        QVERIFY(cell(0, SourcesModel::State).startsWith("reading"));
        click(m_window.get(), "cancelLoad");
        QTRY_COMPARE(m_monitor->sources().rowCount(), 0);
        QVERIFY(!*readOnAfterStop);
    }
};

QTEST_MAIN(ImportWindowTest)
#include "import_window_test.moc"
