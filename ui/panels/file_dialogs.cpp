#include "file_dialogs.h"

#include <QFileDialog>
#include <QMessageBox>

namespace tidemark {

void askWhereToSave(QWidget* parent, const QString& title, const QString& suggestedName, const QString& extension,
                    const std::function<void(const QString&)>& save)
{
    askWhereToSaveAs(parent, title, suggestedName, {extension}, save);
}

void askWhereToSaveAs(QWidget* parent, const QString& title, const QString& suggestedName,
                      const QStringList& extensions, const std::function<void(const QString&)>& save)
{
    auto* const dialog = new QFileDialog(parent, title, {}, "*." + extensions.join(";;*."));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(extensions.front());
    dialog->selectFile(suggestedName + '.' + extensions.front());
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog,
                     [dialog](const QString& filter) { dialog->setDefaultSuffix(filter.mid(2)); });
    QObject::connect(dialog, &QFileDialog::fileSelected, parent,
                     [parent, title, save](const QString& path) { attempt(parent, title, [&] { save(path); }); });
    dialog->open();
}

void attempt(QWidget* parent, const QString& title, const std::function<void()>& action)
{
    try {
        action();
    } catch (const std::exception& error) {
        auto* const message = new QMessageBox(QMessageBox::Warning, title, error.what(), QMessageBox::Ok, parent);
        message->setAttribute(Qt::WA_DeleteOnClose);
        message->setTextFormat(Qt::PlainText);
        message->open();
    }
}

} // namespace tidemark
