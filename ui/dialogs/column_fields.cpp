#include "ui/dialogs/column_fields.h"

#include "engine/core/text.h"
#include "ui/dialogs/source_form.h"
#include "ui/models/display_text.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>

namespace tidemark {
namespace {

/// A text that is a column's name stays whole, even if it contains commas. Any other text is split at its commas.
std::vector<std::string> columnsIn(const QComboBox& box)
{
    const QString text = box.currentText();
    return !text.isEmpty() && box.findText(text) >= 0 ? std::vector{text.toStdString()} : splitList(text.toStdString());
}

QComboBox* addColumnBox(SourceForm& form, QFormLayout& layout, const char* name)
{
    const DialogField& field = findReadingOption(name)->field;
    auto* const box = new QComboBox;
    box->setObjectName(name);
    box->setToolTip(field.toolTip);
    box->setEditable(true);
    box->setCompleter(nullptr);
    box->setInsertPolicy(QComboBox::NoInsert);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->lineEdit()->setPlaceholderText(SourceForm::tr("automatic"));
    QObject::connect(box, &QComboBox::currentTextChanged, &form, &SourceForm::changed);
    layout.addRow(field.label, box);
    return box;
}

} // namespace

ColumnFields::ColumnFields(SourceForm& form, QFormLayout& layout, bool withBinary)
    : m_value(addColumnBox(form, layout, "value")), m_station(addColumnBox(form, layout, "station")),
      m_time(addColumnBox(form, layout, "time")), m_options(form, layout, withBinary)
{
}

void ColumnFields::load(const ColumnChoice& choice)
{
    m_value->setCurrentText(toQt(choice.values).join(','));
    m_station->setCurrentText(toQt(choice.station).join(','));
    m_time->setCurrentText(toQt(choice.time).join(','));
    m_options.load(choice);
}

ColumnChoice ColumnFields::choice() const
{
    return m_options.addedTo({columnsIn(*m_value), columnsIn(*m_station), columnsIn(*m_time)});
}

void ColumnFields::offer(const Layout& layout)
{
    m_options.showBinaryDetails(layout.format == "NumPy");
    const auto hint = [](const QString& found) {
        return found.isEmpty() ? SourceForm::tr("automatic") : SourceForm::tr("automatic: %1").arg(found);
    };
    m_value->lineEdit()->setPlaceholderText(hint(toQt(layout.values).join(',')));
    m_station->lineEdit()->setPlaceholderText(hint(toQt(layout.station).join(',')));
    m_time->lineEdit()->setPlaceholderText(hint(toQt(layout.time).join(',')));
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

} // namespace tidemark
