#include "ui/dialogs/export_dialog.h"

#include "engine/recording/recording_reader.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/reports/report.h"

#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>

#include <cmath>

namespace tidemark {
namespace {

void saveReport(const QString& path, const TimingRun& run, std::optional<ChartKind> only)
{
    if (merged(run.samples).latency.count == 0) {
        throw std::runtime_error("no update was timed in that range, so there is nothing to export");
    }
    saveFile(path, renderReport(path, {&run, 1}, only).front());
}

class ExportDialog final : public QDialog {
public:
    ExportDialog(Monitor& monitor, TimingPlot& plot, QWidget* parent)
        : QDialog(parent), m_monitor(monitor), m_visible(plot.visibleRange()), m_form(new QFormLayout(this)),
          m_timings(addBox("timings", tr("&Timings of"))), m_chart(addBox("chart", tr("C&hart"))),
          m_format(addBox("format", tr("&Format")))
    {
        setObjectName("export");
        setWindowTitle(tr("Export timing charts"));
        m_timings->addItem(tr("this run: everything"));
        m_timings->addItem(tr("this run: the visible range, %1 to %2 s")
                               .arg(m_visible.first, 0, 'f', 1)
                               .arg(m_visible.second, 0, 'f', 1));
        for (const SourceStatus& source : monitor.snapshot().sources) {
            for (const std::string& input : source.spec.inputs) {
                if (isRecording(input)) {
                    m_timings->addItem(
                        tr("the run recorded in %1").arg(QString::fromStdString(titleOf({{input}, {}, {}, false}))),
                        QString::fromStdString(input));
                    m_timings->setCurrentIndex(m_timings->count() - 1);
                }
            }
        }
        if (plot.isHeld()) {
            m_timings->setCurrentIndex(1);
        }
        m_chart->addItem(tr("All"));
        for (const ChartName& name : chartNames) {
            m_chart->addItem(name.title);
        }
        m_format->addItems(reportFormats());

        auto* const buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
        m_form->addRow(buttons);
        connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(this, &QDialog::accepted, this, &ExportDialog::askForFile);
    }

private:
    QComboBox* addBox(const QString& name, const QString& label)
    {
        auto* const box = new QComboBox;
        box->setObjectName(name);
        m_form->addRow(label, box);
        return box;
    }

    void askForFile()
    {
        const std::string recording = m_timings->currentData().toString().toStdString();
        const TimingPlot::Range range = m_timings->currentIndex() == 1 ? m_visible : TimingPlot::Range(0, HUGE_VAL);
        const int chart = m_chart->currentIndex();
        const std::optional<ChartKind> only = chart > 0 ? std::optional(chartNames.at(chart - 1).kind) : std::nullopt;
        askWhereToSave(parentWidget(), windowTitle(), "timings", m_format->currentText(),
                       [&monitor = m_monitor, recording, range, only](const QString& path) {
                           saveReport(path,
                                      recording.empty() ? monitor.engine().timings(range.first, range.second)
                                                        : RecordingReader(recording).timings(),
                                      only);
                       });
    }

    Monitor& m_monitor;
    TimingPlot::Range m_visible;
    QFormLayout* m_form;
    QComboBox* m_timings;
    QComboBox* m_chart;
    QComboBox* m_format;
};

} // namespace

void askToExportCharts(Monitor& monitor, TimingPlot& plot, QWidget* parent)
{
    auto* const dialog = new ExportDialog(monitor, plot, parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

} // namespace tidemark
