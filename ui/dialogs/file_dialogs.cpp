#include "ui/dialogs/file_dialogs.h"

#include "engine/pipeline/caught_fault.h"

#include <QFileDialog>
#include <QMessageBox>

namespace tidemark {
namespace {

class Protection final : public QObject {
public:
    Protection(QWidget& window, std::function<bool(const QString&)> test) : QObject(&window), isInUse(std::move(test))
    {
        setObjectName("protection");
    }

    std::function<bool(const QString&)> isInUse;
};

void checkNotInUse(const QObject* asker, const QString& path)
{
    for (; asker != nullptr; asker = asker->parent()) {
        const auto* const protection =
            dynamic_cast<Protection*>(asker->findChild<QObject*>("protection", Qt::FindDirectChildrenOnly));
        if (protection != nullptr && protection->isInUse(path)) {
            throw std::runtime_error(path.toStdString() + " is being played or recorded, so it cannot be replaced");
        }
    }
}

} // namespace

void protectFiles(QWidget& window, std::function<bool(const QString&)> isInUse)
{
    new Protection(window, std::move(isInUse)); // The window is its parent.
}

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
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, [parent, title, save](const QString& path) {
        attempt(parent, title, [&] {
            checkNotInUse(parent, path);
            save(path);
        });
    });
    dialog->open();
}

void attempt(QWidget* parent, const QString& title, const std::function<void()>& action)
{
    if (const std::exception_ptr fault = faultIn(action)) {
        const QString cause = QString::fromStdString(causeOf(fault));
        auto* const message = new QMessageBox(QMessageBox::Warning, title, cause, QMessageBox::Ok, parent);
        message->setAttribute(Qt::WA_DeleteOnClose);
        message->setTextFormat(Qt::PlainText);
        message->open();
    }
}

} // namespace tidemark
