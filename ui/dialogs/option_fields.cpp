#include "ui/dialogs/option_fields.h"

#include "ui/dialogs/source_form.h"
#include "ui/models/display_text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

namespace tidemark {
namespace {

/// Separates the items of an option that repeats, such as several conditions.
constexpr const char* conjunction = " & ";

QLineEdit* editOf(QWidget* field)
{
    const auto* const box = qobject_cast<QComboBox*>(field);
    return box != nullptr ? box->lineEdit() : qobject_cast<QLineEdit*>(field);
}

} // namespace

OptionFields::OptionFields(SourceForm& form, QFormLayout& layout, bool withBinary) : m_form(form), m_layout(layout)
{
    std::map<int, Line> lines;
    for (const ReadingOption& option : readingOptions()) {
        if (option.field.line > 0 && (withBinary || !option.binary)) {
            lines[option.field.line].push_back(&option);
        }
    }
    // The first line of binary options picks the type, and is always shown. The later ones are its details.
    bool hasType = false;
    for (const auto& [number, line] : lines) {
        if (line.front()->valueName.empty()) {
            addSwitches(line);
        } else if (QWidget* const row = addTexts(line); line.front()->binary && std::exchange(hasType, true)) {
            m_binaryDetails << row;
        }
    }
    showBinaryDetails(false);
}

QWidget* OptionFields::createField(const ReadingOption& option)
{
    QWidget* field = nullptr;
    if (option.valueName.empty()) {
        auto* const box = new QCheckBox(option.field.label);
        QObject::connect(box, &QCheckBox::toggled, &m_form, &SourceForm::changed);
        field = box;
    } else if (option.field.offers != nullptr) {
        auto* const box = new QComboBox;
        box->setEditable(true);
        box->setInsertPolicy(QComboBox::NoInsert);
        box->addItems(QStringList("") + toQt(option.field.offers()));
        field = box;
    } else {
        field = new QLineEdit;
    }
    if (QLineEdit* const edit = editOf(field)) {
        edit->setPlaceholderText(option.field.hint);
        QObject::connect(edit, &QLineEdit::textChanged, &m_form, &SourceForm::changed);
    }
    const std::string name(option.name);
    field->setObjectName(QString::fromStdString(name));
    field->setToolTip(*option.field.toolTip != '\0'
                          ? option.field.toolTip
                          : QString::fromStdString(std::string(option.help) + " (--" + name + ')'));
    return m_fields[name] = field;
}

void OptionFields::addSwitches(const Line& line)
{
    auto* const switches = new QHBoxLayout;
    for (const ReadingOption* const option : line) {
        switches->addWidget(createField(*option));
    }
    switches->addStretch();
    m_layout.addRow("", switches);
}

QWidget* OptionFields::addTexts(const Line& line)
{
    const QString label = line.front()->field.label;
    QWidget* const first = createField(*line.front());
    if (line.size() == 1) {
        m_layout.addRow(label, first);
        return first;
    }
    auto* const row = new QWidget;
    auto* const fields = new QHBoxLayout(row);
    first->setAccessibleName(label);
    fields->setContentsMargins(0, 0, 0, 0);
    fields->addWidget(first, 1);
    for (const ReadingOption* const option : std::span(line).subspan(1)) {
        QWidget* const field = createField(*option);
        auto* const between = new QLabel(option->valueName.empty() ? "" : option->field.label);
        between->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        between->setBuddy(field);
        fields->addWidget(between);
        fields->addWidget(field, 1);
    }
    m_layout.addRow(label, row);
    return row;
}

void OptionFields::load(const ColumnChoice& choice)
{
    for (const auto& [option, field] : m_fields) {
        const QStringList texts = toQt(findReadingOption(option)->get(choice));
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
