#pragma once

#include <QString>

#include <functional>

class QWidget;

namespace tidemark {

/// Asks for a file with this extension, and before replacing one. What `save` throws is shown to the user.
void askWhereToSave(QWidget* parent, const QString& title, const QString& suggestedName, const QString& extension,
                    const std::function<void(const QString&)>& save);

/// Replaces the file in one step, or throws std::runtime_error.
void saveFile(const QString& path, const QByteArray& contents);

} // namespace tidemark
