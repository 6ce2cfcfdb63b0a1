#include "ui/dialogs/prediction_dialog.h"

#include "engine/core/text.h"
#include "engine/settings/settings_table.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/models/display_text.h"
#include "ui/models/monitor.h"
#include "ui/plots/parts/theme.h"

#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QGroupBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

namespace tidemark {
namespace {

QWidget* createEditor(const Setting& setting, const QStringList& texts)
{
    if (setting.isSwitch()) {
        auto* const box = new QCheckBox(setting.field.label);
        box->setChecked(texts.contains("true"));
        return box;
    }
    if (setting.type == SettingType::Repeated) {
        auto* const edit = new QPlainTextEdit(texts.join('\n'));
        edit->setPlaceholderText(setting.field.hint);
        edit->setTabChangesFocus(true);
        edit->setFixedHeight(edit->fontMetrics().lineSpacing() * 5);
        return edit;
    }
    auto* const edit = new QLineEdit(texts.value(0));
    edit->setPlaceholderText(setting.field.hint);
    return edit;
}

/// Returns no text for an empty editor, which leaves its setting at the default.
std::vector<std::string> textsIn(const QWidget& editor)
{
    QStringList texts;
    if (const auto* const lines = qobject_cast<const QPlainTextEdit*>(&editor)) {
        for (const QString& line : lines->toPlainText().split('\n')) {
            texts << line.simplified();
        }
    } else if (const auto* const line = qobject_cast<const QLineEdit*>(&editor)) {
        texts << line->text().trimmed();
    } else {
        texts << (editor.property("checked").toBool() ? "true" : "false");
    }
    texts.removeAll("");
    return fromQt(texts);
}

/// Has a group for each section of the prediction's settings, with a row for each setting that has a label.
class PredictionDialog final : public QDialog {
public:
    PredictionDialog(Engine& engine, QWidget* parent, std::function<void(const QString&)> edit)
        : QDialog(parent), m_engine(engine), m_edit(std::move(edit))
    {
        const PredictionSettings& prediction = m_initial.engine.prediction = engine.prediction().settings;
        m_initial.checks = prediction.checks;
        setObjectName("prediction");
        setWindowTitle(tr("Prediction"));
        setAttribute(Qt::WA_DeleteOnClose);
        setMinimumWidth(560);
        new QVBoxLayout(this);
        m_forecast =
            addForecast(tr("&Forecast the median"), SettingSection::Forecast, prediction.forecast, prediction.horizon);
        m_stationForecast = addForecast(tr("Forecast each &station"), SettingSection::StationForecast,
                                        prediction.stationForecast, prediction.stationHorizon);
        addGroup({}, SettingSection::Checks);
        addGroup(tr("Alert by rules"), SettingSection::Rules);
        addGroup(tr("Run your own predictor"), SettingSection::Predictor);

        m_problem->setObjectName("problem");
        m_problem->setTextFormat(Qt::PlainText);
        m_problem->setWordWrap(true);
        m_problem->setForegroundRole(errorRole);
        layout()->addWidget(m_problem);
        auto* const buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
        connect(buttons, &QDialogButtonBox::accepted, this, &PredictionDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        layout()->addWidget(buttons);
    }

    void accept() override { applyAndClose(std::nullopt); }

private:
    /// A forecast is one setting with two controls, so that its horizon is kept while it is off.
    struct ForecastControls {
        QGroupBox* group = nullptr;
        QLineEdit* ahead = nullptr;

        std::optional<Duration> horizon() const
        {
            const std::vector<std::string> texts = textsIn(*ahead);
            return texts.empty() || sameName(texts.front(), "auto") ? std::nullopt
                                                                    : std::optional(parseDuration(texts.front()));
        }
    };

    ForecastControls addForecast(const QString& title, SettingSection section, bool isOn,
                                 std::optional<Duration> horizon)
    {
        QGroupBox* const group = addGroup(title, section);
        group->setCheckable(true);
        group->setChecked(isOn);
        auto* const ahead = group->findChild<QLineEdit*>();
        ahead->setText(QString::fromStdString(horizon ? formatDuration(*horizon) : ""));
        return {group, ahead};
    }

    /// `predictor` takes the place of the one in the dialog. Returns false if the settings are wrong.
    bool applyAndClose(const std::optional<std::string>& predictor)
    {
        try {
            PredictionSettings settings = chosen();
            settings.predictor = predictor.value_or(settings.predictor);
            m_engine.setPrediction(settings, m_engine.predictor().recordedOutputs);
            QDialog::accept();
            return true;
        } catch (const std::invalid_argument& error) {
            m_problem->setText(error.what());
            return false;
        }
    }

    /// Throws std::invalid_argument.
    PredictionSettings chosen() const
    {
        SettingValues values;
        for (const auto& [setting, editor] : m_editors) {
            if (editor == nullptr) {
                setting->restore(values, setting->access.print(m_initial));
            } else if (editor != m_forecast.ahead && editor != m_stationForecast.ahead) {
                setting->restore(values, textsIn(*editor));
            }
        }
        values.engine.prediction.forecast = m_forecast.group->isChecked();
        values.engine.prediction.horizon = m_forecast.horizon();
        values.engine.prediction.stationForecast = m_stationForecast.group->isChecked();
        values.engine.prediction.stationHorizon = m_stationForecast.horizon();
        values.engine.prediction.checks = values.checks.value_or(false);
        return values.engine.prediction;
    }

    QGroupBox* addGroup(const QString& title, SettingSection section)
    {
        auto* const group = new QGroupBox(title);
        new QFormLayout(group);
        layout()->addWidget(group);
        for (const Setting& setting : settingsIn(section)) {
            m_editors.emplace_back(&setting, *setting.field.label != '\0' ? addEditor(*group, setting) : nullptr);
        }
        return group;
    }

    /// An optional switch turns its whole section on and off, so the group's title is its editor.
    QWidget* addEditor(QGroupBox& group, const Setting& setting)
    {
        const QStringList texts = toQt(setting.access.print(m_initial));
        if (setting.type == SettingType::OptionalSwitch) {
            group.setTitle(setting.field.label);
            group.setCheckable(true);
            group.setChecked(texts.contains("true"));
            return &group;
        }
        auto* const form = static_cast<QFormLayout*>(group.layout());
        QWidget* const editor = createEditor(setting, texts);
        editor->setObjectName(QString::fromUtf8(setting.name));
        if (setting.name == "predictor") {
            form->addRow(setting.field.label, withFileButtons(static_cast<QLineEdit*>(editor)));
        } else {
            form->addRow(setting.isSwitch() ? "" : setting.field.label, editor);
        }
        return editor;
    }

    QLayout* withFileButtons(QLineEdit* path)
    {
        auto* const browse = new QPushButton(tr("&Browse…"));
        browse->setAutoDefault(false);
        connect(browse, &QPushButton::clicked, this, [this, path] {
            auto* const dialog = new QFileDialog(this, tr("Predictor"), {}, tr("CUDA source (*.cu)"));
            dialog->setAttribute(Qt::WA_DeleteOnClose);
            dialog->setFileMode(QFileDialog::ExistingFile);
            connect(dialog, &QFileDialog::fileSelected, path, &QLineEdit::setText);
            dialog->open();
        });
        auto* const edit = new QPushButton(tr("&Edit…"));
        edit->setObjectName("editPredictor");
        edit->setAutoDefault(false);
        edit->setToolTip(
            tr("Apply the other settings, and open this file or an example in the editor, without running it"));
        connect(edit, &QPushButton::clicked, this, [this, path] {
            if (applyAndClose(m_initial.engine.prediction.predictor)) {
                m_edit(path->text().trimmed());
            }
        });
        auto* const file = new QHBoxLayout;
        file->addWidget(path, 1);
        file->addWidget(browse);
        file->addWidget(edit);
        return file;
    }

    Engine& m_engine;
    std::function<void(const QString&)> m_edit;
    SettingValues m_initial;
    /// The editor is null for a setting that the dialog does not show.
    std::vector<std::pair<const Setting*, QWidget*>> m_editors;
    ForecastControls m_forecast;
    ForecastControls m_stationForecast;
    QLabel* m_problem = new QLabel;
};

} // namespace

void askForPrediction(Monitor& monitor, QWidget* parent, const std::function<void(const QString&)>& edit)
{
    attempt(parent, QObject::tr("Prediction"), [&] { (new PredictionDialog(monitor.engine(), parent, edit))->open(); });
}

} // namespace tidemark
