#include "ui/dialogs/option_fields.h"

#include "engine/formats/binary/sample_type.h"
#include "ui/dialogs/source_form.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

namespace tidemark {
namespace {

/// Between several conditions.
constexpr const char* conjunction = " & ";

QString tr(const char* text)
{
    return SourceForm::tr(text);
}

QLineEdit* editOf(QWidget* field)
{
    const auto* const box = qobject_cast<QComboBox*>(field);
    return box != nullptr ? box->lineEdit() : qobject_cast<QLineEdit*>(field);
}

QStringList typeNames()
{
    QStringList names;
    for (const SampleType& type : sampleTypes()) {
        names << QString::fromUtf8(QByteArrayView(type.name));
    }
    return names;
}

} // namespace

OptionFields::OptionFields(SourceForm& form, QFormLayout& layout, bool withBinary) : m_form(form), m_layout(layout)
{
    auto* const switches = new QHBoxLayout;
    switches->addWidget(addSwitch("wide", tr("A station a col&umn")));
    switches->addWidget(addSwitch("no-header", tr("No &header")));
    switches->addWidget(addSwitch("decimal-comma", tr("Decimal commas")));
    switches->addStretch();
    layout.addRow("", switches);
    addPair(tr("Date order"), addText("date-order", tr("as dates show"), {"dmy", "mdy", "ymd"}), tr("Time zone"),
            addText("timezone", "UTC"));
    addPair(tr("Missing"), addText("missing", tr("such as -99.9,mq")), tr("Window"),
            addText("window", tr("last N values")));
    layout.addRow(tr("Only where"), addText("where", tr("all rows, or such as type=match & side=buy")));
    if (withBinary) {
        addPair(tr("Raw binary"), addText("raw", tr("no"), typeNames()), {}, addSwitch("big-endian", tr("Big-endian")));
        m_binaryDetails = {
            addPair(tr("Offset"), addText("offset", tr("0 bytes")), tr("Count"), addText("count", tr("all values"))),
            addPair(tr("Length"), addText("length", tr("1024 values")), tr("Channels"), addText("channels", "1")),
            addText("rate", tr("values a second, such as 48k"))};
        layout.addRow(tr("Rate"), m_binaryDetails.back());
        showBinaryDetails(false);
    }
}

QWidget* OptionFields::keep(const char* option, QWidget* field)
{
    field->setObjectName(option);
    field->setToolTip(QString::fromUtf8(QByteArrayView(findReadingOption(option)->help)) + " (--" + option + ')');
    return m_fields[option] = field;
}

QWidget* OptionFields::addSwitch(const char* option, const QString& label)
{
    auto* const box = new QCheckBox(label);
    QObject::connect(box, &QCheckBox::toggled, &m_form, &SourceForm::changed);
    return keep(option, box);
}

QWidget* OptionFields::addText(const char* option, const QString& hint, const QStringList& offers)
{
    QWidget* const field = offers.isEmpty() ? static_cast<QWidget*>(new QLineEdit) : new QComboBox;
    if (auto* const box = qobject_cast<QComboBox*>(field)) {
        box->setEditable(true);
        box->setInsertPolicy(QComboBox::NoInsert);
        box->addItems(QStringList("") + offers);
    }
    editOf(field)->setPlaceholderText(hint);
    QObject::connect(editOf(field), &QLineEdit::textChanged, &m_form, &SourceForm::changed);
    return keep(option, field);
}

QWidget* OptionFields::addPair(const QString& label, QWidget* first, const QString& secondLabel, QWidget* second)
{
    auto* const row = new QWidget;
    auto* const line = new QHBoxLayout(row);
    auto* const between = new QLabel(secondLabel);
    between->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    between->setBuddy(second);
    first->setAccessibleName(label);
    line->setContentsMargins(0, 0, 0, 0);
    line->addWidget(first, 1);
    line->addWidget(between);
    line->addWidget(second, 1);
    m_layout.addRow(label, row);
    return row;
}

void OptionFields::load(const ColumnChoice& choice)
{
    for (const auto& [option, field] : m_fields) {
        QStringList texts;
        for (const std::string& text : findReadingOption(option)->get(choice)) {
            texts << QString::fromStdString(text);
        }
        if (auto* const box = qobject_cast<QCheckBox*>(field)) {
            box->setChecked(!texts.isEmpty());
        } else {
            editOf(field)->setText(texts.join(conjunction));
        }
    }
}

ColumnChoice OptionFields::addedTo(const ColumnChoice& columns) const
{
    std::vector<ReadingSetting> settings;
    for (const auto& [option, field] : m_fields) {
        if (const auto* const box = qobject_cast<QCheckBox*>(field); box == nullptr) {
            for (const QString& text : editOf(field)->text().trimmed().split(conjunction, Qt::SkipEmptyParts)) {
                settings.emplace_back(option, text.toStdString());
            }
        } else if (box->isChecked()) {
            settings.emplace_back(option, "");
        }
    }
    return withSettings(columns, settings);
}

void OptionFields::showBinaryDetails(bool isNumpy)
{
    const bool anyFilled = std::ranges::any_of(m_fields, [](const auto& each) {
        return findReadingOption(each.first)->binary && editOf(each.second) != nullptr &&
               !editOf(each.second)->text().isEmpty();
    });
    for (QWidget* const row : m_binaryDetails) {
        m_layout.setRowVisible(row, isNumpy || anyFilled);
    }
}

} // namespace tidemark
