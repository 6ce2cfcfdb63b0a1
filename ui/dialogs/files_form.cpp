#include "ui/dialogs/source_form.h"

#include "engine/core/text.h"
#include "engine/settings/settings_table.h"
#include "ui/dialogs/column_fields.h"
#include "ui/models/display_text.h"

#include <QCheckBox>
#include <QDir>
#include <QFileDialog>
#include <QFormLayout>
#include <QPlainTextEdit>
#include <QPushButton>

namespace tidemark {
namespace {

class FilesForm final : public SourceForm {
public:
    FilesForm() : m_paths(new QPlainTextEdit), m_follow(new QCheckBox(settingNamed("follow").field.label))
    {
        m_paths->setObjectName("paths");
        m_paths->setPlaceholderText(
            tr("Tables, workbooks, JSON, netCDF, WAV, archives or recordings; one path a line"));
        m_paths->setTabChangesFocus(true);
        m_paths->setFixedHeight(fontMetrics().height() * 4);
        connect(m_paths, &QPlainTextEdit::textChanged, this, &SourceForm::changed);

        auto* const files = new QPushButton(tr("&Files…"));
        auto* const folder = new QPushButton(tr("F&older…"));
        connect(files, &QPushButton::clicked, this, [this] { showPaths(QFileDialog::getOpenFileNames(this)); });
        connect(folder, &QPushButton::clicked, this, [this] { showPaths({QFileDialog::getExistingDirectory(this)}); });
        auto* const buttons = new QHBoxLayout;
        buttons->addWidget(files);
        buttons->addWidget(folder);
        buttons->addWidget(m_follow);
        buttons->addStretch();
        m_follow->setObjectName("follow");
        connect(m_follow, &QCheckBox::toggled, this, &SourceForm::changed);

        auto* const form = new QFormLayout(this);
        form->setContentsMargins(0, 0, 0, 0);
        form->addRow(tr("&Paths"), m_paths);
        form->addRow("", buttons);
        m_columns = std::make_unique<ColumnFields>(*this, *form, true);
    }

    QString title() const override { return tr("Files or folders"); }

    bool load(const SourceSpec& spec) override
    {
        showPaths(toQt(spec.inputs));
        m_follow->setChecked(spec.follow);
        m_columns->load(spec.columns);
        return true;
    }

    void store(SourceSpec& spec) const override
    {
        spec.inputs = splitList(m_paths->toPlainText().toStdString(), '\n');
        if (spec.inputs.empty()) {
            throw UsageError(tr("Choose files or a folder.").toStdString());
        }
        for (std::string& input : spec.inputs) {
            if (input.starts_with("~/")) {
                input.replace(0, 1, QDir::homePath().toStdString());
            }
        }
        spec.follow = m_follow->isChecked();
        spec.columns = m_columns->choice();
    }

    void offerColumns(const Layout& layout) override { m_columns->offer(layout); }
    bool hasPreview() const override { return true; }
    void loadChoice(const ColumnChoice& choice) override { m_columns->load(choice); }

private:
    void showPaths(const QStringList& paths)
    {
        if (const QString text = paths.join('\n'); !text.isEmpty()) {
            m_paths->setPlainText(text);
        }
    }

    QPlainTextEdit* m_paths;
    QCheckBox* m_follow;
    std::unique_ptr<ColumnFields> m_columns;
};

} // namespace

SourceForm* createFilesForm()
{
    return new FilesForm;
}

} // namespace tidemark
