#include "ui/editor/message_list.h"

#include "ui/editor/code_view.h"
#include "ui/models/display_text.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QStyle>

#include <array>

namespace tidemark {

MessageList::MessageList(CodeView& code, const PredictorDocument& document) : m_code(code), m_document(document)
{
    setObjectName("messages");
    setAccessibleName(tr("The compiler's messages"));
    setIconSize({16, 16});
    setWordWrap(true);
    setTextElideMode(Qt::ElideNone);
    setVerticalScrollMode(ScrollPerPixel);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    addAction(tr("&Copy all"), QKeySequence::Copy, this, [this] {
        const auto& [error, warnings] = m_errorAndWarnings;
        QApplication::clipboard()->setText(QString::fromStdString(error.empty() ? warnings : error));
    })->setShortcutContext(Qt::WidgetShortcut);
    connect(this, &QListWidget::clicked, this, [this](const QModelIndex& index) { choose(index.row()); });
    // A click has been answered already, also where the desktop makes it an activation.
    connect(this, &QListWidget::activated, this, [this](const QModelIndex& index) {
        if (hasFocus()) {
            choose(index.row());
        }
    });
    hide();
}

void MessageList::display(const PredictionStatus& status)
{
    if (m_errorAndWarnings.first == status.predictorError && m_errorAndWarnings.second == status.running.warnings) {
        return;
    }
    m_errorAndWarnings = {status.predictorError, status.running.warnings};
    m_messages = compilerMessages(QString::fromStdString(status.predictorError),
                                  QString::fromStdString(status.running.warnings));
    clear();
    constexpr std::array icons = {QStyle::SP_MessageBoxCritical, QStyle::SP_MessageBoxWarning,
                                  QStyle::SP_MessageBoxInformation};
    for (const CompilerMessage& message : m_messages) {
        auto* const item = new QListWidgetItem(style()->standardIcon(icons.at(static_cast<std::size_t>(message.kind))),
                                               message.summary(), this);
        if (message.line > 0) {
            item->setToolTip(plainToolTip(message.file + '\n' + message.details));
        }
    }
    setVisible(!m_messages.empty());
    markLines();
}

void MessageList::markLines()
{
    m_code.clearMarks();
    m_marks.clear();
    for (const CompilerMessage& message : m_messages) {
        const bool here = message.line > 0 && m_document.isAt(message.file);
        m_marks.push_back(here ? std::optional(m_code.mark(message)) : std::nullopt);
    }
}

void MessageList::goToLineOf(int row)
{
    if (row < std::ssize(m_marks) && m_marks[row]) {
        m_code.goToMark(*m_marks[row], m_messages[row].column);
    }
}

void MessageList::choose(int row)
{
    if (m_messages.at(row).line > 0 && !m_marks.at(row)) {
        emit fileWanted(m_messages[row].file, row);
    } else {
        goToLineOf(row);
    }
}

void MessageList::goToNext()
{
    if (count() > 0) {
        setCurrentRow((currentRow() + 1) % count());
        choose(currentRow());
    }
}

} // namespace tidemark
