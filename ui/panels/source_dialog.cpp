#include "source_dialog.h"

#include "input_error.h"
#include "inputs.h"
#include "source_form.h"
#include "speed_box.h"

#include <QClipboard>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QGuiApplication>
#include <QLabel>
#include <QPushButton>
#include <QStackedWidget>

#include <fmt/format.h>

namespace tidemark {
namespace {

std::string describe(const Layout& layout)
{
    std::string text =
        layout.format.empty() ? "" : fmt::format("{}; reading {}.", layout.format, fmt::join(layout.values, ", "));
    for (const std::string& note : layout.notes) {
        text += "\nNote: " + note + '.';
    }
    return text;
}

} // namespace

SourceDialog::SourceDialog(const QString& title, SourceSpec initial, QWidget* parent)
    : QDialog(parent), m_spec(std::move(initial)), m_forms(new QStackedWidget), m_speed(new SpeedBox),
      m_finding(new QLabel)
{
    setWindowTitle(title);
    setMinimumWidth(fontMetrics().averageCharWidth() * 80);
    m_checkSoon.setSingleShot(true);
    m_checkSoon.setInterval(200);
    connect(&m_checkSoon, &QTimer::timeout, this, &SourceDialog::check);

    auto* const kind = new QComboBox;
    kind->setObjectName("kind");
    QList<SourceForm*> forms = {createFilesForm(), createSimForm("ocean", tr("Simulated ocean")),
                                createSimForm("uniform", tr("Simulated uniform load"))};
    forms << createLinkForms();
    kind->setMaxVisibleItems(static_cast<int>(forms.size()));
    for (SourceForm* const each : forms) {
        kind->addItem(each->title());
        m_forms->addWidget(each);
        connect(each, &SourceForm::changed, &m_checkSoon, qOverload<>(&QTimer::start));
    }
    connect(kind, &QComboBox::currentIndexChanged, &m_checkSoon, qOverload<>(&QTimer::start));
    connect(m_speed, &QComboBox::currentTextChanged, &m_checkSoon, qOverload<>(&QTimer::start));
    // The first form takes any input, so it is asked last.
    const auto fitting =
        std::ranges::find_if(forms.rbegin(), forms.rend(), [this](SourceForm* each) { return each->load(m_spec); });
    kind->setCurrentIndex(static_cast<int>(forms.indexOf(*fitting)));
    m_speed->setSpeed(m_spec.speed);

    m_finding->setObjectName("finding");
    m_finding->setTextFormat(Qt::PlainText);
    m_finding->setWordWrap(true);
    m_finding->setAlignment(Qt::AlignTop);
    m_finding->setMinimumHeight(fontMetrics().height() * 5);
    m_finding->setTextInteractionFlags(Qt::TextSelectableByMouse);

    auto* const buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    QPushButton* const copy = buttons->addButton(tr("&Copy as command"), QDialogButtonBox::ResetRole);
    copy->setObjectName("copy");
    connect(copy, &QPushButton::clicked, this, &SourceDialog::copyCommand);
    connect(buttons, &QDialogButtonBox::accepted, this, &SourceDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &SourceDialog::reject);

    auto* const layout = new QFormLayout(this);
    layout->addRow(tr("&Kind"), kind);
    layout->addRow(m_forms);
    layout->addRow(tr("&Speed"), m_speed);
    layout->addRow(m_finding);
    layout->addRow(buttons);
    connect(kind, &QComboBox::currentIndexChanged, this, &SourceDialog::showForm);
    showForm(kind->currentIndex());
    for (QLabel* const label : findChildren<QLabel*>()) {
        label->setMinimumWidth(fontMetrics().averageCharWidth() * 14); // Lines the forms' fields up with the dialog's.
    }
    if (!m_spec.inputs.empty()) {
        check();
    }
}

void SourceDialog::ask(const QString& title, const SourceSpec& initial, QWidget* parent,
                       const std::function<void(const SourceSpec&)>& onAccepted)
{
    auto* const dialog = new SourceDialog(title, initial, parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, parent, [dialog, onAccepted] { onAccepted(dialog->m_spec); });
    dialog->open();
}

void SourceDialog::showForm(int index)
{
    m_forms->setCurrentIndex(index);
    m_forms->setFixedHeight(form().sizeHint().height());
    qobject_cast<QFormLayout*>(layout())->setRowVisible(m_speed, form().isPaced());
    layout()->activate();
    resize(width(), sizeHint().height());
}

SourceForm& SourceDialog::form() const
{
    return *qobject_cast<SourceForm*>(m_forms->currentWidget());
}

bool SourceDialog::check()
{
    m_checkSoon.stop();
    Layout found;
    std::string problem;
    try {
        m_spec.follow = false;
        m_spec.every.reset();
        form().store(m_spec);
        m_spec.speed = form().isPaced() ? m_speed->speed() : std::nullopt;
        for (const SourceSpec& part : splitByKind(m_spec)) {
            const Layout layout = inspect(part);
            found = found.format.empty() ? layout : found;
        }
    } catch (const ColumnError& error) {
        found.columns = error.columns();
        problem = error.what();
    } catch (const std::exception& error) {
        problem = error.what();
    }
    form().offerColumns(found);
    m_finding->setText(QString::fromStdString(problem.empty() ? describe(found) : problem));
    m_finding->setStyleSheet(problem.empty() ? "" : "color: #c62828");
    return problem.empty();
}

void SourceDialog::accept()
{
    if (check()) {
        QDialog::accept();
    }
}

void SourceDialog::copyCommand()
{
    if (check()) {
        const QString command = QString::fromStdString(commandFor(m_spec));
        QGuiApplication::clipboard()->setText(command);
        m_finding->setText(tr("Copied: %1").arg(command));
    }
}

} // namespace tidemark
