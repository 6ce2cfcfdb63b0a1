#include "ui/dialogs/prediction_dialog.h"

#include "ui/models/display_text.h"
#include "ui/models/monitor.h"
#include "ui/plots/parts/theme.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QGroupBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

namespace tidemark {
namespace {

std::vector<std::string> linesOf(const QPlainTextEdit& edit)
{
    std::vector<std::string> lines;
    for (const QString& line : edit.toPlainText().split('\n')) {
        if (!line.trimmed().isEmpty()) {
            lines.push_back(line.simplified().toStdString());
        }
    }
    return lines;
}

QLineEdit* createLine(const char* name, const std::string& text, const QString& hint)
{
    auto* const edit = new QLineEdit(QString::fromStdString(text));
    edit->setObjectName(name);
    edit->setPlaceholderText(hint);
    return edit;
}

QPlainTextEdit* createLines(const char* name, const std::vector<std::string>& lines, const QString& hint)
{
    auto* const edit = new QPlainTextEdit(toQt(lines).join('\n'));
    edit->setObjectName(name);
    edit->setPlaceholderText(hint);
    edit->setTabChangesFocus(true);
    edit->setFixedHeight(edit->fontMetrics().lineSpacing() * 5);
    return edit;
}

class PredictionDialog final : public QDialog {
public:
    PredictionDialog(Engine& engine, QWidget* parent)
        : QDialog(parent), m_engine(engine), m_settings(engine.prediction().settings),
          m_horizon(createLine("horizon", m_settings.horizon ? formatDuration(*m_settings.horizon) : "",
                               tr("such as 6h; empty to suit the data"))),
          m_limits(createLines("limits", m_settings.limits,
                               tr("One a line; those not given are learnt from each station. For example: "
                                  "range=-2,40  spike=3,6  rate=2/1h  flat=3h,6h  silent=30m  outside=off"))),
          m_rules(
              createLines("rules", m_settings.rules,
                          tr("One a line. For example: p99 > 30 for 10s clear 28, or forecast < 0, or latency > 5ms"))),
          m_file(createLine("predictor", m_settings.predictor, tr("a .cu file, which runs on the GPU"))),
          m_every(createLine("every", m_settings.every.text(), tr("updates, or a time such as 5s")))
    {
        setObjectName("prediction");
        setWindowTitle(tr("Prediction"));
        setAttribute(Qt::WA_DeleteOnClose);
        setMinimumWidth(560);
        new QVBoxLayout(this);
        m_forecast = addGroup(tr("&Forecast the median"), m_settings.forecast);
        formOf(m_forecast).addRow(tr("A&head"), m_horizon);
        m_checks = addGroup(tr("&Check every station"), m_settings.checks);
        formOf(m_checks).addRow(tr("&Limits"), m_limits);
        formOf(addGroup(tr("Alert by rules"), std::nullopt)).addRow(tr("&Rules"), m_rules);
        addPredictor();

        m_problem->setObjectName("problem");
        m_problem->setTextFormat(Qt::PlainText);
        m_problem->setWordWrap(true);
        m_problem->setForegroundRole(errorRole);
        layout()->addWidget(m_problem);
        auto* const buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
        connect(buttons, &QDialogButtonBox::accepted, this, &PredictionDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        layout()->addWidget(buttons);
    }

    void accept() override
    {
        try {
            const std::string horizon = m_horizon->text().trimmed().toStdString();
            const std::string every = m_every->text().trimmed().toStdString();
            m_settings.forecast = m_forecast->isChecked();
            m_settings.horizon = horizon.empty() ? std::nullopt : std::optional(parseDuration(horizon));
            m_settings.checks = m_checks->isChecked();
            m_settings.limits = linesOf(*m_limits);
            m_settings.rules = linesOf(*m_rules);
            m_settings.predictor = m_file->text().trimmed().toStdString();
            m_settings.every = every.empty() ? PredictEvery() : PredictEvery::parse(every);
            m_engine.setPrediction(m_settings);
            QDialog::accept();
        } catch (const std::invalid_argument& error) {
            m_problem->setText(error.what());
        }
    }

private:
    static QFormLayout& formOf(QGroupBox* group) { return *static_cast<QFormLayout*>(group->layout()); }

    QGroupBox* addGroup(const QString& title, std::optional<bool> on)
    {
        auto* const group = new QGroupBox(title);
        group->setCheckable(on.has_value());
        group->setChecked(on.value_or(true));
        new QFormLayout(group);
        layout()->addWidget(group);
        return group;
    }

    void addPredictor()
    {
        auto* const browse = new QPushButton(tr("&Browse…"));
        browse->setAutoDefault(false);
        connect(browse, &QPushButton::clicked, this, [this] {
            auto* const dialog = new QFileDialog(this, tr("Predictor"), {}, tr("CUDA source (*.cu)"));
            dialog->setAttribute(Qt::WA_DeleteOnClose);
            dialog->setFileMode(QFileDialog::ExistingFile);
            connect(dialog, &QFileDialog::fileSelected, m_file, &QLineEdit::setText);
            dialog->open();
        });
        auto* const file = new QHBoxLayout;
        file->addWidget(m_file, 1);
        file->addWidget(browse);
        QFormLayout& form = formOf(addGroup(tr("Run your own predictor"), std::nullopt));
        form.addRow(tr("File"), file);
        form.addRow(tr("&Every"), m_every);
    }

    Engine& m_engine;
    PredictionSettings m_settings;
    QLineEdit* m_horizon;
    QPlainTextEdit* m_limits;
    QPlainTextEdit* m_rules;
    QLineEdit* m_file;
    QLineEdit* m_every;
    QLabel* m_problem = new QLabel;
    QGroupBox* m_forecast = nullptr;
    QGroupBox* m_checks = nullptr;
};

} // namespace

void askForPrediction(Monitor& monitor, QWidget* parent)
{
    (new PredictionDialog(monitor.engine(), parent))->open();
}

} // namespace tidemark
