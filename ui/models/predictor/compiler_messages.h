#pragma once

#include <QString>

#include <vector>

namespace tidemark {

struct CompilerMessage {
    enum class Kind { Error, Warning, Note };

    Kind kind = Kind::Error;
    QString text;
    /// As the compiler names it. Empty unless the message is about a line of the user's files.
    QString file = {};
    /// Both count from 1, and are 0 if they are not known.
    int line = 0;
    int column = 0;
    /// The lines that the compiler printed below it.
    QString details = {};

    /// "k.cu:5: error: expected an expression".
    QString summary() const;
};

/// Reads what NVRTC, g++ or clang++ has said. An error in any other form gives a message with no line, so none is lost.
std::vector<CompilerMessage> compilerMessages(const QString& error, const QString& warnings);

} // namespace tidemark
