#include "source_form.h"

#include "cell_text.h"
#include "display_text.h"

#include <QComboBox>
#include <QDir>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

namespace tidemark {
namespace {

/// A column's name as it is, even with commas in it; any other text as a list.
std::vector<std::string> columnsIn(const QComboBox& box)
{
    const QString text = box.currentText();
    return !text.isEmpty() && box.findText(text) >= 0 ? std::vector{text.toStdString()} : splitList(text.toStdString());
}

class FilesForm final : public SourceForm {
public:
    FilesForm() : m_paths(new QPlainTextEdit)
    {
        m_paths->setObjectName("paths");
        m_paths->setPlaceholderText(tr("Recordings, NDBC, CSV or JSON lines; one path a line"));
        m_paths->setTabChangesFocus(true);
        m_paths->setFixedHeight(fontMetrics().height() * 5);
        connect(m_paths, &QPlainTextEdit::textChanged, this, &SourceForm::changed);

        auto* const files = new QPushButton(tr("&Files…"));
        auto* const folder = new QPushButton(tr("F&older…"));
        connect(files, &QPushButton::clicked, this, [this] { showPaths(QFileDialog::getOpenFileNames(this)); });
        connect(folder, &QPushButton::clicked, this, [this] { showPaths({QFileDialog::getExistingDirectory(this)}); });
        auto* const buttons = new QHBoxLayout;
        buttons->addWidget(files);
        buttons->addWidget(folder);
        buttons->addStretch();

        auto* const form = new QFormLayout(this);
        form->setContentsMargins(0, 0, 0, 0);
        form->addRow(tr("&Paths"), m_paths);
        form->addRow("", buttons);
        m_value = addColumnBox(*form, "value", tr("&Value"));
        m_station = addColumnBox(*form, "station", tr("S&tation"));
        m_time = addColumnBox(*form, "time", tr("Ti&me"));
        m_value->setToolTip(tr("The readings' column, or several with commas between."));
    }

    QString title() const override { return tr("Files or folders"); }

    bool load(const SourceSpec& spec) override
    {
        showPaths(toQt(spec.inputs));
        m_value->setCurrentText(toQt(spec.columns.values).join(','));
        m_station->setCurrentText(QString::fromStdString(spec.columns.station));
        m_time->setCurrentText(toQt(spec.columns.time).join(','));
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
        spec.columns = {columnsIn(*m_value), m_station->currentText().trimmed().toStdString(), columnsIn(*m_time)};
    }

    void offerColumns(const Layout& layout) override
    {
        const QStringList columns = QStringList("") + toQt(layout.columns);
        if (std::exchange(m_offered, columns) == columns) {
            return;
        }
        for (QComboBox* const box : {m_value, m_station, m_time}) {
            const QSignalBlocker quiet(box);
            const QString typed = box->currentText();
            box->clear();
            box->addItems(columns);
            box->setCurrentText(typed);
        }
    }

private:
    QComboBox* addColumnBox(QFormLayout& form, const QString& name, const QString& label)
    {
        auto* const box = new QComboBox;
        box->setObjectName(name);
        box->setEditable(true);
        box->setCompleter(nullptr);
        box->setInsertPolicy(QComboBox::NoInsert);
        box->lineEdit()->setPlaceholderText(tr("automatic"));
        connect(box, &QComboBox::currentTextChanged, this, &SourceForm::changed);
        form.addRow(label, box);
        return box;
    }

    void showPaths(const QStringList& paths)
    {
        if (const QString text = paths.join('\n'); !text.isEmpty()) {
            m_paths->setPlainText(text);
        }
    }

    QPlainTextEdit* m_paths;
    QComboBox* m_value = nullptr;
    QComboBox* m_station = nullptr;
    QComboBox* m_time = nullptr;
    QStringList m_offered;
};

} // namespace

SourceForm* createFilesForm()
{
    return new FilesForm;
}

} // namespace tidemark
