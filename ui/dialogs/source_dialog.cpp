#include "ui/dialogs/source_dialog.h"

#include "engine/core/input_error.h"
#include "engine/settings/settings_table.h"
#include "engine/sources/inputs.h"
#include "ui/dialogs/source_form.h"
#include "ui/dialogs/speed_box.h"
#include "ui/models/preview_model.h"
#include "ui/models/sources/all_variables.h"
#include "ui/models/workspace/stored_choices.h"
#include "ui/plots/parts/theme.h"

#include <QClipboard>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QStackedWidget>
#include <QTableView>

namespace tidemark {

SourceDialog::SourceDialog(const QString& title, SourceSpec initial, QWidget* parent)
    : QDialog(parent), m_spec(std::move(initial)), m_forms(new QStackedWidget), m_speed(new SpeedBox),
      m_finding(new QLabel), m_fields(new QFormLayout), m_rows(new PreviewModel(this)), m_preview(createPreview()),
      m_rememberedFor(m_spec.inputs)
{
    setWindowTitle(title);
    m_forms->setFixedWidth(fontMetrics().averageCharWidth() * 84);
    m_checkSoon.setSingleShot(true);
    m_checkSoon.setInterval(100);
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

    m_fields->addRow(tr("&Kind"), kind);
    m_fields->addRow(m_forms);
    m_fields->addRow(settingNamed("speed").field.label, m_speed);
    auto* const layout = new QGridLayout(this);
    layout->addLayout(m_fields, 0, 0);
    layout->addWidget(m_preview, 0, 1);
    layout->addWidget(m_finding, 1, 0, 1, 2);
    layout->addWidget(buttons, 2, 0, 1, 2);
    layout->setColumnStretch(1, 1);
    layout->setRowStretch(0, 1);
    connect(kind, &QComboBox::currentIndexChanged, this, [this](int index) {
        m_forms->setCurrentIndex(index);
        fitToForm();
        resize(sizeHint());
    });
    m_forms->setCurrentIndex(kind->currentIndex());
    fitToForm();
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
    connect(dialog, &QDialog::accepted, parent, [dialog, onAccepted] { onAccepted(dialog->m_settled); });
    dialog->open();
}

QTableView* SourceDialog::createPreview()
{
    auto* const table = new QTableView;
    table->setObjectName("preview");
    table->setAccessibleName(tr("The first rows, as they will be read"));
    table->setModel(m_rows);
    table->setMinimumWidth(fontMetrics().averageCharWidth() * 84);
    table->setWordWrap(false);
    table->setTabKeyNavigation(false);
    table->verticalHeader()->hide();
    table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() * 3 / 2);
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table->horizontalHeader()->setStretchLastSection(true);
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
    return table;
}

void SourceDialog::fitToForm()
{
    form().layout()->activate();
    m_forms->setFixedHeight(form().sizeHint().height());
    m_fields->setRowVisible(m_speed, form().isPaced());
    m_preview->setVisible(form().hasPreview());
    layout()->activate();
}

void SourceDialog::applyRememberedChoice()
{
    if (form().hasPreview() && std::exchange(m_rememberedFor, m_spec.inputs) != m_spec.inputs &&
        m_spec.columns == m_remembered) {
        m_spec.columns = m_remembered = rememberedChoice(m_spec.inputs).value_or(ColumnChoice());
        form().loadChoice(m_remembered);
    }
}

SourceForm& SourceDialog::form() const
{
    return *qobject_cast<SourceForm*>(m_forms->currentWidget());
}

bool SourceDialog::check()
{
    m_checkSoon.stop();
    constexpr std::size_t rowsShown = 200;
    Preview found;
    std::string problem;
    try {
        m_spec.follow = false;
        m_spec.every.reset();
        form().store(m_spec);
        applyRememberedChoice();
        m_spec.speed = form().isPaced() ? m_speed->speed() : std::nullopt;
        m_settled = withAllVariablesIfSeveral(m_spec);
        for (const SourceSpec& part : splitByKind(m_settled)) {
            const Preview each = preview(part, rowsShown);
            found = found.layout.format.empty() ? each : found;
        }
    } catch (const ColumnError& error) {
        found.layout.columns = error.columns();
        problem = error.what();
    } catch (const std::exception& error) {
        problem = error.what();
    }
    form().offerColumns(found.layout);
    m_rows->show(found);
    const bool remembered = m_remembered != ColumnChoice() && m_spec.columns == m_remembered;
    const QString all =
        m_settled != m_spec ? tr("\nIt has several variables, so all are read. Name a value to read one.") : QString();
    m_finding->setText((problem.empty() ? findingText(found) + all : QString::fromStdString(problem)) +
                       (remembered ? tr("\nThe choices are those made last for a file with this header.") : QString()));
    fitToForm();
    m_finding->setForegroundRole(problem.empty() ? QPalette::WindowText : errorRole);
    return problem.empty();
}

void SourceDialog::accept()
{
    if (check()) {
        if (form().hasPreview()) {
            rememberChoice(m_spec);
        }
        QDialog::accept();
    }
}

void SourceDialog::copyCommand()
{
    if (check()) {
        const QString command = QString::fromStdString(commandFor(m_settled));
        QGuiApplication::clipboard()->setText(command);
        m_finding->setText(tr("Copied: %1").arg(command));
    }
}

} // namespace tidemark
