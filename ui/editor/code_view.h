#pragma once

#include "ui/models/predictor/compiler_messages.h"
#include "ui/models/predictor/predictor_document.h"

#include <Qsci/qsciscintilla.h>

namespace tidemark {

/// A predictor's text, with line numbers, highlighting and the compiler's messages at their lines.
class CodeView final : public QsciScintilla {
public:
    enum class Loading { NewDocument, SameDocument };

    CodeView();

    /// Emits no signal. Within the same document the cursor stays, and the change can be undone.
    void load(const PredictorDocument& document, Loading loading);
    /// As PredictorDocument::text().
    QByteArray contents() const { return bytes(0, length()).left(length()); }

    void clearMarks();
    /// Returns a handle for goToMark(). The mark moves with its line.
    int mark(const CompilerMessage& message);
    void goToMark(int handle, int column);

protected:
    void changeEvent(QEvent* event) override;

private:
    void applyColours();
    void fitLineNumbers();
};

} // namespace tidemark
