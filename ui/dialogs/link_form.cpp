#include "ui/dialogs/source_form.h"

#include "ui/dialogs/column_fields.h"
#include "ui/models/link_kinds.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

namespace tidemark {
namespace {

/// A combo box that fills its list each time it opens, so that a port that has just been plugged in is there.
class ChoiceBox final : public QComboBox {
public:
    explicit ChoiceBox(QStringList (*choices)()) : m_choices(choices)
    {
        setEditable(true);
        setCompleter(nullptr);
        setInsertPolicy(NoInsert);
    }

    void showPopup() override
    {
        const QString typed = currentText();
        clear();
        addItems(m_choices());
        setCurrentIndex(findText(typed));
        setCurrentText(typed);
        QComboBox::showPopup();
    }

private:
    QStringList (*m_choices)();
};

class LinkForm final : public SourceForm {
public:
    explicit LinkForm(LinkKind kind) : m_kind(std::move(kind))
    {
        auto* const form = new QFormLayout(this);
        form->setContentsMargins(0, 0, 0, 0);
        auto* const help = new QLabel(m_kind.help);
        help->setWordWrap(true);
        form->addRow(help);
        for (const LinkField& field : m_kind.fields) {
            auto* const box = field.choices != nullptr ? new ChoiceBox(field.choices) : nullptr;
            QLineEdit* const edit = box != nullptr ? box->lineEdit() : new QLineEdit;
            edit->setObjectName(QString::fromStdString(field.key));
            edit->setPlaceholderText(field.hint);
            edit->setText(field.initial);
            connect(edit, &QLineEdit::textChanged, this, &SourceForm::changed);
            form->addRow(field.label, box != nullptr ? static_cast<QWidget*>(box) : edit);
            m_edits[field.key] = edit;
        }
        m_columns = std::make_unique<ColumnFields>(*this, *form);
    }

    QString title() const override { return m_kind.title; }
    bool isPaced() const override { return false; }

    bool load(const SourceSpec& spec) override
    {
        const std::optional<LinkKind::Values> values = m_kind.valuesOf(spec);
        if (values) {
            for (const auto& [key, edit] : m_edits) {
                edit->setText(values->value(key));
            }
            m_columns->load(spec.columns);
        }
        return values.has_value();
    }

    void store(SourceSpec& spec) const override
    {
        LinkKind::Values values;
        for (const auto& [key, edit] : m_edits) {
            values[key] = edit->text();
        }
        m_kind.store(values, spec);
        spec.columns = m_columns->choice();
    }

private:
    LinkKind m_kind;
    std::map<std::string, QLineEdit*> m_edits;
    std::unique_ptr<ColumnFields> m_columns;
};

} // namespace

QList<SourceForm*> createLinkForms()
{
    QList<SourceForm*> forms;
    for (LinkKind& kind : linkKinds()) {
        forms << new LinkForm(std::move(kind));
    }
    return forms;
}

} // namespace tidemark
