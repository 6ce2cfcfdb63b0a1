#include "file_dialogs.h"

#include <QFileDialog>
#include <QMessageBox>

namespace tidemark {

void askWhereToSave(QWidget* parent, const QString& title, const QString& suggestedName, const QString& extension,
                    const std::function<void(const QString&)>& save)
{
    auto* const dialog = new QFileDialog(parent, title, {}, "*." + extension);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(extension);
    dialog->selectFile(suggestedName + '.' + extension);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, [parent, title, save](const QString& path) {
        try {
            save(path);
        } catch (const std::exception& error) {
            auto* const message = new QMessageBox(QMessageBox::Warning, title, error.what(), QMessageBox::Ok, parent);
            message->setAttribute(Qt::WA_DeleteOnClose);
            message->setTextFormat(Qt::PlainText);
            message->open();
        }
    });
    dialog->open();
}

} // namespace tidemark
