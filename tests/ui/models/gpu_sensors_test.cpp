#include "tests/support/test_setup.h"
#include "tests/support/waiting.h"
#include "ui/models/monitor.h"
#include "ui/plots/plots.h"

#include <QLabel>
#include <QProcess>

using namespace tidemark;
using namespace tidemark::test;

class GpuSensorsTest : public QObject {
    Q_OBJECT

private slots:
    void readingsReachThePlots()
    {
        const GpuSensors sensors("GPU-test", mock());
        QTRY_VERIFY2(!sensors.readings().empty(), qPrintable(sensors.problem()));
        Snapshot snapshot;
        snapshot.performance = {{0, {}, {1, 2, 3}}, {2, {}, {1, 2, 3}}};
        const BackendInfo backend{true, "card", {}};

        const std::unique_ptr<LivePlot> load(createGpuPlot(backend, sensors));
        load->display(snapshot);
        const QString legend = load->findChild<QLabel*>("legend")->text().replace("&nbsp;", " ");
        QVERIFY2(legend.contains("load 37 %") && legend.contains("temperature 54 °C") && legend.endsWith("power 124 W"),
                 qPrintable(legend));

        const std::unique_ptr<LivePlot> memory(createMemoryPlot(backend, sensors));
        memory->display(snapshot);
        QCOMPARE(memory->findChild<QLabel*>("note")->text(),
                 "As nvidia-smi has it: 900 of 8,192 MiB; this process, with CUDA's own, 600");
    }

    void whatGoesWrongIsNamed()
    {
        const GpuSensors otherCard("GPU-other", mock());
        const GpuSensors noLibrary("GPU-test", mock() + "-missing");
        QTRY_VERIFY(otherCard.problem().contains("does not find GPU-other"));
        QTRY_VERIFY(noLibrary.problem().contains("mock_nvml-missing"));
        QVERIFY(otherCard.readings().empty());
    }

    /// Other programs may be using the card, so only figures that they cannot change are compared closely.
    void theCardAgreesWithNvidiaSmi()
    {
        NEED_GPU_IF(true);
        Monitor monitor({BackendChoice::Cuda});
        monitor.startDemo();
        QTRY_VERIFY2(monitor.sensors().readings().size() >= 3, qPrintable(monitor.sensors().problem()));
        QProcess smi;
        smi.start("nvidia-smi", {"--query-gpu=memory.total,temperature.gpu", "--format=csv,noheader,nounits", "--id",
                                 QString::fromStdString(monitor.engine().backend().uuid)});
        QVERIFY(smi.waitForFinished(waitLimitMs) && smi.exitCode() == 0);
        const QByteArrayList cells = smi.readAllStandardOutput().split(',');
        const GpuReading& reading = monitor.sensors().readings().back();
        const MemoryUse& use = monitor.snapshot().performance.back().memory;
        QVERIFY(std::abs(static_cast<double>(reading.totalBytes.value_or(0) >> 20) - cells.front().toDouble()) <= 1);
        QVERIFY(std::abs(reading.celsius - cells.back().toDouble()) <= 10);
        QVERIFY(use.ownBytes > 0 && use.ownBytes < reading.usedBytes.value_or(0));
        QVERIFY(use.index.sortedBytes > 0 && use.index.sortedBytes + use.index.stationBytes <= use.ownBytes);
    }

private:
    static QString mock() { return QCoreApplication::applicationDirPath() + "/mock_nvml"; }
};

QTEST_MAIN(GpuSensorsTest)
#include "gpu_sensors_test.moc"
