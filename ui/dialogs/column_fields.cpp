#include "ui/dialogs/column_fields.h"

#include "engine/core/text.h"
#include "ui/dialogs/source_form.h"
#include "ui/models/display_text.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>

namespace tidemark {
namespace {

/// A column's name as it is, even with commas in it; any other text as a list.
std::vector<std::string> columnsIn(const QComboBox& box)
{
    const QString text = box.currentText();
    return !text.isEmpty() && box.findText(text) >= 0 ? std::vector{text.toStdString()} : splitList(text.toStdString());
}

QComboBox* addColumnBox(SourceForm& form, QFormLayout& layout, const QString& name, const QString& label)
{
    auto* const box = new QComboBox;
    box->setObjectName(name);
    box->setEditable(true);
    box->setCompleter(nullptr);
    box->setInsertPolicy(QComboBox::NoInsert);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->lineEdit()->setPlaceholderText(SourceForm::tr("automatic"));
    QObject::connect(box, &QComboBox::currentTextChanged, &form, &SourceForm::changed);
    layout.addRow(label, box);
    return box;
}

} // namespace

ColumnFields::ColumnFields(SourceForm& form, QFormLayout& layout, bool withBinary)
    : m_value(addColumnBox(form, layout, "value", SourceForm::tr("&Value"))),
      m_station(addColumnBox(form, layout, "station", SourceForm::tr("S&tation"))),
      m_time(addColumnBox(form, layout, "time", SourceForm::tr("Ti&me"))), m_options(form, layout, withBinary)
{
    m_value->setToolTip(SourceForm::tr("The readings' column or JSON path; several with commas between, a range such "
                                       "as 3-9, or a pattern such as SPD*."));
}

void ColumnFields::load(const ColumnChoice& choice)
{
    m_value->setCurrentText(toQt(choice.values).join(','));
    m_station->setCurrentText(QString::fromStdString(choice.station));
    m_time->setCurrentText(toQt(choice.time).join(','));
    m_options.load(choice);
}

ColumnChoice ColumnFields::choice() const
{
    return m_options.addedTo(
        {columnsIn(*m_value), m_station->currentText().trimmed().toStdString(), columnsIn(*m_time)});
}

void ColumnFields::offer(const Layout& layout)
{
    m_options.showBinaryDetails(layout.format == "NumPy");
    const auto hint = [](const QString& found) {
        return found.isEmpty() ? SourceForm::tr("automatic") : SourceForm::tr("automatic: %1").arg(found);
    };
    m_value->lineEdit()->setPlaceholderText(hint(toQt(layout.values).join(',')));
    m_station->lineEdit()->setPlaceholderText(hint(QString::fromStdString(layout.station)));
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
