#include "ui/models/predictor/compiler_messages.h"

#include <QFileInfo>
#include <QRegularExpression>

#include <algorithm>
#include <optional>

namespace tidemark {
namespace {

using MessageKind = CompilerMessage::Kind;

std::optional<CompilerMessage> locatedMessage(const QString& line)
{
    // Lines that begin with a space, or with a number and a bar, quote the source, and so may look like anything.
    static const QRegularExpression form(
        R"(^(?!\s|\d+ \|)(?<file>.+?)(?|\((?<line>\d+)\)|:(?<line>\d+)(?::(?<column>\d+))?): +)"
        R"((?:(?:fatal |catastrophic )?(?<kind>error|warning|note|remark)(?: #[\w-]+)?: |(?=required from))(?<text>.*)$)");
    const QRegularExpressionMatch match = form.match(line);
    if (!match.hasMatch()) {
        return std::nullopt;
    }
    CompilerMessage message{MessageKind::Note, match.captured("text")};
    if (match.captured("kind") == "error") {
        message.kind = MessageKind::Error;
    } else if (match.captured("kind") == "warning") {
        message.kind = MessageKind::Warning;
    }
    if (!match.captured("file").contains("predictor/prelude/")) {
        message.file = match.captured("file");
        message.line = match.captured("line").toInt();
        message.column = match.captured("column").toInt();
    }
    return message;
}

} // namespace

QString CompilerMessage::summary() const
{
    QString label = "error";
    if (kind != Kind::Error) {
        label = kind == Kind::Warning ? "warning" : "note";
    }
    const QString place = line > 0 ? QFileInfo(file).fileName() + ':' + QString::number(line) + ": " : QString();
    return place + label + ": " + text;
}

std::vector<CompilerMessage> compilerMessages(const QString& error, const QString& warnings)
{
    const QStringList lines = (error.isEmpty() ? warnings : error).split('\n', Qt::SkipEmptyParts);
    std::vector<CompilerMessage> messages;
    for (const QString& line : lines) {
        if (std::optional<CompilerMessage> message = locatedMessage(line)) {
            messages.push_back(std::move(*message));
        } else if (!messages.empty()) {
            messages.back().details += (messages.back().details.isEmpty() ? "" : "\n") + line;
        }
    }
    if (error.isEmpty() || lines.isEmpty()) {
        return messages;
    }
    if (std::ranges::find(messages, MessageKind::Error, &CompilerMessage::kind) == messages.end()) {
        messages.insert(messages.begin(), {MessageKind::Error, lines.join('\n')});
    } else if (!lines.front().endsWith("does not compile:") && !locatedMessage(lines.front())) {
        messages.insert(messages.begin(), {MessageKind::Error, lines.front()});
    }
    return messages;
}

} // namespace tidemark
