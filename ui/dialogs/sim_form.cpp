#include "ui/dialogs/source_form.h"

#include "engine/sources/inputs.h"
#include "engine/sources/sim/simulator.h"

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
    }

private:
    void fill(const SimParameters& parameters)
    {
        const QStringList texts = {QString::number(parameters.stations), QString::number(parameters.readings),
                                   QString::fromStdString(formatDuration(parameters.period)),
                                   parameters.updates ? QString::number(*parameters.updates) : QString(),
                                   QString::number(parameters.seed)};
        for (qsizetype i = 0; i < texts.size(); ++i) {
            m_fields[i]->setText(texts[i]);
        }
    }

    std::string m_model;
    QString m_title;
    QList<QLineEdit*> m_fields;
};

} // namespace

SourceForm* createSimForm(const std::string& model, const QString& title)
{
    return new SimForm(model, title);
}

} // namespace tidemark
