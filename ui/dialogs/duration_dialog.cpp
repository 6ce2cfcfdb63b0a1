#include "ui/dialogs/duration_dialog.h"

#include <QInputDialog>

namespace tidemark {
namespace {

struct Question {
    QWidget* parent;
    QString title;
    QString text;
    std::function<void(std::optional<Duration>)> use;
};

void ask(const Question& question, const QString& typed, const QString& problem)
{
    auto* const dialog = new QInputDialog(question.parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(question.title);
    dialog->setLabelText("<p>" + question.text.toHtmlEscaped() + "</p><p>" + problem.toHtmlEscaped() + "</p>");
    dialog->setTextValue(typed);
    QObject::connect(dialog, &QInputDialog::textValueSelected, question.parent, [question](const QString& text) {
        try {
            question.use(text.trimmed().isEmpty() ? std::nullopt : std::optional(parseDuration(text.toStdString())));
        } catch (const std::invalid_argument& error) {
            ask(question, text, error.what());
        }
    });
    dialog->open();
}

} // namespace

void askForDuration(QWidget* parent, const QString& title, const QString& question, std::optional<Duration> now,
                    const std::function<void(std::optional<Duration>)>& use)
{
    ask({parent, title, question, use}, now ? QString::fromStdString(formatDuration(*now)) : QString(), {});
}

} // namespace tidemark
