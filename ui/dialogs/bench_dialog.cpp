#include "ui/dialogs/bench_dialog.h"

#include "engine/sources/inputs.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/models/display_text.h"
#include "ui/reports/bench_files.h"
#include "ui/reports/bench_process.h"

#include <QComboBox>
#include <QDialog>
#include <QHBoxLayout>
#include <QLabel>
#include <QMenu>
#include <QProgressBar>
#include <QPushButton>
#include <QTextBrowser>

namespace tidemark {
namespace {

class BenchDialog final : public QDialog {
public:
    BenchDialog(Monitor& monitor, const QString& program, QWidget* parent)
        : QDialog(parent), m_monitor(monitor), m_process(program, benchFormats())
    {
        setObjectName("benchmark");
        setWindowTitle(tr("Benchmark"));
        resize(1060, 680);
        listChoices();
        m_start->setObjectName("start");
        m_cancel->setObjectName("cancel");
        m_save->setObjectName("save");
        m_status->setObjectName("status");
        m_status->setTextFormat(Qt::PlainText);
        m_status->setWordWrap(true);
        m_status->setText(tr("Measures Tidemark beside the usual recipes, and checks every answer. For steady "
                             "figures, pause the sources first."));
        m_report->setStyleSheet("QTextBrowser { background: white; color: black }");
        m_report->setPlaceholderText(tr("The report appears here."));
        auto* const formats = new QMenu(this);
        for (const QString& format : benchFormats()) {
            formats->addAction('.' + format, this, [this, format] { save(format); });
        }
        m_save->setMenu(formats);

        auto* const label = new QLabel(tr("&Measure"));
        label->setBuddy(m_choice);
        auto* const controls = new QHBoxLayout;
        for (QWidget* const widget : std::array<QWidget*, 6>{label, m_choice, m_start, m_cancel, m_progress, m_save}) {
            controls->addWidget(widget, widget == m_progress ? 1 : 0);
        }
        auto* const layout = new QVBoxLayout(this);
        layout->addLayout(controls);
        layout->addWidget(m_status);
        layout->addWidget(m_report, 1);

        connect(m_start, &QPushButton::clicked, this, &BenchDialog::start);
        connect(m_cancel, &QPushButton::clicked, &m_process, &BenchProcess::cancel);
        connect(&m_process, &BenchProcess::progressed, this, [this](int done, int total, const QString& task) {
            m_progress->setRange(0, total);
            m_progress->setValue(done);
            m_status->setText(task);
        });
        connect(&m_process, &BenchProcess::ended, this, &BenchDialog::showEnd);
        showRunning(false);
    }

private:
    /// The benchmark reads its input again, so only sources that allow that are listed.
    void listChoices()
    {
        m_choice->addItem(tr("the standard and small workloads (under 30 s)"), QStringList{"--quick"});
        m_choice->addItem(tr("all workloads (a few minutes)"), QStringList());
        for (const SourceStatus& source : m_monitor.snapshot().sources) {
            if (source.info.seekable || std::ranges::all_of(source.spec.inputs, isSimulator)) {
                m_choice->addItem(tr("the data of %1").arg(QString::fromStdString(titleOf(source.spec))),
                                  toQt(readingArguments(source.spec)) << "--quick");
            }
        }
    }

    void start()
    {
        showRunning(true);
        m_report->clear();
        m_progress->setRange(0, 0);
        m_status->setText(tr("Starting…"));
        m_process.start(m_choice->currentData().toStringList()
                        << "--device" << QString::number(m_monitor.engine().settings().tuning.device));
    }

    void showEnd(const QString& problem)
    {
        const QByteArray page = m_process.report("html");
        m_report->setHtml(QString::fromUtf8(page));
        m_progress->setRange(0, 1);
        m_progress->setValue(page.isEmpty() ? 0 : 1);
        m_status->setText(problem.isEmpty() ? tr("Done. Every answer was right.") : problem);
        showRunning(false);
    }

    void showRunning(bool running)
    {
        m_choice->setEnabled(!running);
        m_start->setEnabled(!running);
        m_cancel->setEnabled(running);
        m_save->setEnabled(!running && !m_process.report("txt").isEmpty());
    }

    void save(const QString& format)
    {
        askWhereToSave(this, tr("Save the report"), "benchmark", format,
                       [contents = m_process.report(format)](const QString& path) { saveFile(path, contents); });
    }

    Monitor& m_monitor;
    BenchProcess m_process;
    QComboBox* m_choice = new QComboBox;
    QPushButton* m_start = new QPushButton(tr("&Start"));
    QPushButton* m_cancel = new QPushButton(tr("&Cancel"));
    QPushButton* m_save = new QPushButton(tr("Sa&ve as"));
    QProgressBar* m_progress = new QProgressBar;
    QLabel* m_status = new QLabel;
    QTextBrowser* m_report = new QTextBrowser;
};

} // namespace

QDialog* createBenchDialog(Monitor& monitor, const QString& program, QWidget* parent)
{
    auto* const dialog = new BenchDialog(monitor, program, parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    return dialog;
}

} // namespace tidemark
