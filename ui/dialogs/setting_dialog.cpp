#include "ui/dialogs/setting_dialog.h"

#include "ui/models/display_text.h"

#include <QInputDialog>

namespace tidemark {
namespace {

struct Question {
    QWidget* parent;
    const Setting* setting;
    std::function<void(const SettingValues&)> use;
};

void ask(const Question& question, const QString& typed, const QString& problem)
{
    const DialogField& field = question.setting->field;
    auto* const dialog = new QInputDialog(question.parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(field.label);
    dialog->setLabelText("<p>" + QString(field.hint).toHtmlEscaped() + "</p><p>" + problem.toHtmlEscaped() + "</p>");
    dialog->setTextValue(typed);
    QObject::connect(dialog, &QInputDialog::textValueSelected, question.parent, [question](const QString& text) {
        try {
            SettingValues answer;
            if (!text.trimmed().isEmpty()) {
                question.setting->access.parse(answer, text.toStdString());
            }
            question.use(answer);
        } catch (const std::invalid_argument& error) {
            ask(question, text, error.what());
        }
    });
    dialog->open();
}

} // namespace

void askForSetting(QWidget* parent, const Setting& setting, const SettingValues& current,
                   const std::function<void(const SettingValues&)>& use)
{
    ask({parent, &setting, use}, toQt(setting.access.print(current)).value(0), {});
}

} // namespace tidemark
