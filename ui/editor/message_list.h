#pragma once

#include "engine/analysis/prediction_status.h"
#include "ui/models/predictor/compiler_messages.h"

#include <QListWidget>

namespace tidemark {

class CodeView;
class PredictorDocument;

/// The compiler's messages about the engine's predictor. It marks those about the document in the view of its code.
class MessageList final : public QListWidget {
    Q_OBJECT

public:
    MessageList(CodeView& code, const PredictorDocument& document);

    void display(const PredictionStatus& status);
    /// Call it when the document has been replaced or renamed.
    void markLines();
    /// Does nothing if that message is not about the document.
    void goToLineOf(int row);
    void goToNext();

signals:
    /// The user has chosen a message about a line of another file.
    void fileWanted(const QString& path, int row);

private:
    void choose(int row);

    CodeView& m_code;
    const PredictorDocument& m_document;
    std::pair<std::string, std::string> m_errorAndWarnings;
    std::vector<CompilerMessage> m_messages;
    /// For each message, the handle of its mark if it has one.
    std::vector<std::optional<int>> m_marks;
};

} // namespace tidemark
