#include "ui/dialogs/doctor_dialog.h"

#include "ui/models/child_process.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QPushButton>

namespace tidemark {
namespace {

/// The checks run in a child process, because a CUDA fault lasts in this process even after the card has recovered.
class DoctorDialog final : public QDialog {
public:
    DoctorDialog(int device, const QString& program, QWidget* parent) : QDialog(parent)
    {
        setObjectName("doctor");
        setWindowTitle(tr("Doctor"));
        resize(960, 340);
        m_report->setAccessibleName(tr("Report"));
        m_report->setReadOnly(true);
        m_report->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
        m_report->setPlaceholderText(tr("Checking…"));
        auto* const buttons = new QDialogButtonBox(QDialogButtonBox::Close);
        m_again = buttons->addButton(tr("Run &again"), QDialogButtonBox::ActionRole);
        m_again->setObjectName("again");
        QPushButton* const copy = buttons->addButton(tr("Cop&y"), QDialogButtonBox::ActionRole);
        auto* const layout = new QVBoxLayout(this);
        layout->addWidget(m_report);
        layout->addWidget(buttons);

        m_process.setProgram(program);
        m_process.setArguments({"doctor", "--device", QString::number(device)});
        m_process.setProcessChannelMode(QProcess::MergedChannels);
        connect(&m_process, &QProcess::readyRead, this, [this] {
            while (m_process.canReadLine()) {
                m_report->appendPlainText(QString::fromUtf8(m_process.readLine()).trimmed());
            }
        });
        connect(&m_process, &QProcess::errorOccurred, this, [this] {
            m_report->appendPlainText(tr("The doctor could not finish: %1").arg(m_process.errorString()));
        });
        connect(&m_process, &QProcess::stateChanged, this,
                [this](QProcess::ProcessState state) { m_again->setEnabled(state == QProcess::NotRunning); });
        connect(m_again, &QPushButton::clicked, this, &DoctorDialog::start);
        connect(copy, &QPushButton::clicked, this,
                [this] { QApplication::clipboard()->setText(m_report->toPlainText()); });
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        start();
    }

private:
    void start()
    {
        m_report->clear();
        m_process.start();
    }

    ChildProcess m_process;
    QPlainTextEdit* m_report = new QPlainTextEdit;
    QPushButton* m_again = nullptr;
};

} // namespace

QDialog* createDoctorDialog(int device, const QString& program, QWidget* parent)
{
    auto* const dialog = new DoctorDialog(device, program, parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    return dialog;
}

} // namespace tidemark
