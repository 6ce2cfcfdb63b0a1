#include "file_dialogs.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QSaveFile>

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

void saveFile(const QString& path, const QByteArray& contents)
{
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(contents) != contents.size() || !file.commit()) {
        throw std::runtime_error(("cannot write " + path + ": " + file.errorString()).toStdString());
    }
}

} // namespace tidemark
