#include "ui/dialogs/source_form.h"

#include "engine/core/text.h"
#include "engine/formats/reading_options.h"
#include "engine/sources/inputs.h"
#include "engine/sources/sim/simulator.h"
#include "ui/models/display_text.h"

#include <QFormLayout>
#include <QLineEdit>

namespace tidemark {
namespace {

/// Has one field for each parameter of the simulator's URL. Parsing that URL checks the fields.
class SimForm final : public SourceForm {
public:
    SimForm(std::string model, QString title) : m_model(std::move(model)), m_title(std::move(title))
    {
        auto* const form = new QFormLayout(this);
        form->setContentsMargins(0, 0, 0, 0);
        const auto addField = [&](const QString& name, const QString& label, const QString& help) {
            auto* const field = new QLineEdit;
            field->setObjectName(name);
            field->setToolTip(help);
            connect(field, &QLineEdit::textChanged, this, &SourceForm::changed);
            form->addRow(label, field);
            m_fields << field;
        };
        addField("stations", tr("S&tations"), tr("How many stations there are."));
        addField("readings", tr("&Readings"), tr("The upper bound of an update's length."));
        addField("period", tr("&Period"), tr("From one update of a station to its next, such as 3ms or 10m."));
        addField("updates", tr("&Updates"), tr("It ends after so many."));
        addField("seed", tr("See&d"), tr("The same seed gives the same values and times."));
        if (m_model == "uniform") {
            addField("variables", tr("&Variable count"), tr("How many variables each station has."));
            addField("groups", tr("&Group count"), tr("How many groups the stations are in."));
        }
        m_variables = addChoice(*form, "variables", tr("one; or all, or their names"));
        m_group = addChoice(*form, "group", m_model == "ocean" ? tr("none, or region") : tr("none, or group"));
        findChild<QLineEdit*>("updates")->setPlaceholderText(tr("endless"));
        fill(SimParameters::parse("sim:" + m_model));
    }

    QString title() const override { return m_title; }

    bool load(const SourceSpec& spec) override
    {
        if (spec.inputs.size() != 1 || !isSimulator(spec.inputs.front())) {
            return false;
        }
        const SimParameters parameters = SimParameters::parse(spec.inputs.front());
        if (parameters.model == m_model) {
            fill(parameters);
            m_variables->setText(toQt(spec.columns.variables).join(','));
            m_group->setText(QString::fromStdString(spec.columns.group));
        }
        return parameters.model == m_model;
    }

    void store(SourceSpec& spec) const override
    {
        QStringList settings;
        for (const QLineEdit* const field : m_fields) {
            if (const QString text = field->text().trimmed(); !text.isEmpty()) {
                settings << field->objectName() + '=' + text;
            }
        }
        spec.inputs = {SimParameters::parse("sim:" + m_model + '?' + settings.join('&').toStdString()).url()};
        spec.columns = {};
        spec.columns.variables = splitList(m_variables->text().toStdString());
        spec.columns.group = m_group->text().trimmed().toStdString();
    }

private:
    QLineEdit* addChoice(QFormLayout& form, const char* option, const QString& hint)
    {
        auto* const field = new QLineEdit;
        field->setObjectName(QString(option) + "Choice");
        field->setPlaceholderText(hint);
        connect(field, &QLineEdit::textChanged, this, &SourceForm::changed);
        form.addRow(findReadingOption(option)->field.label, field);
        return field;
    }

    void fill(const SimParameters& parameters)
    {
        const QStringList texts = {QString::number(parameters.stations),
                                   QString::number(parameters.readings),
                                   QString::fromStdString(formatDuration(parameters.period)),
                                   parameters.updates ? QString::number(*parameters.updates) : QString(),
                                   QString::number(parameters.seed),
                                   QString::number(parameters.variables),
                                   QString::number(parameters.groups)};
        for (qsizetype i = 0; i < m_fields.size(); ++i) {
            m_fields[i]->setText(texts[i]);
        }
    }

    std::string m_model;
    QString m_title;
    QList<QLineEdit*> m_fields;
    QLineEdit* m_variables = nullptr;
    QLineEdit* m_group = nullptr;
};

} // namespace

SourceForm* createSimForm(const std::string& model, const QString& title)
{
    return new SimForm(model, title);
}

} // namespace tidemark
