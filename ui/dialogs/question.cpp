#include "ui/dialogs/question.h"

#include "ui/dialogs/file_dialogs.h"

#include <QMessageBox>
#include <QPushButton>

namespace tidemark {

void askFirst(QWidget* parent, const QString& title, const QString& text, const std::vector<OfferedAnswer>& answers)
{
    auto* const box = new QMessageBox(QMessageBox::Warning, title, text, QMessageBox::Cancel, parent);
    box->setObjectName("question");
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setTextFormat(Qt::PlainText);
    box->setDefaultButton(QMessageBox::Cancel);
    box->setEscapeButton(QMessageBox::Cancel);
    for (const OfferedAnswer& answer : answers) {
        QPushButton* const button =
            box->addButton(answer.text, answer.harmless ? QMessageBox::AcceptRole : QMessageBox::DestructiveRole);
        if (answer.harmless) {
            box->setDefaultButton(button);
        }
        QObject::connect(button, &QPushButton::clicked, parent,
                         [parent, title, act = answer.act] { attempt(parent, title, act); });
    }
    box->open();
}

} // namespace tidemark
