#pragma once

#include "ui/models/save_file.h"

#include <QStringList>

#include <functional>

class QWidget;

namespace tidemark {

/// Asks for a file with this extension, and for confirmation if it exists. What `save` throws is shown to the user.
void askWhereToSave(QWidget* parent, const QString& title, const QString& suggestedName, const QString& extension,
                    const std::function<void(const QString&)>& save);
/// Like askWhereToSave, with a choice of extensions.
void askWhereToSaveAs(QWidget* parent, const QString& title, const QString& suggestedName,
                      const QStringList& extensions, const std::function<void(const QString&)>& save);

/// No dialog of this window saves over a file for which `isInUse` is true.
void protectFiles(QWidget& window, std::function<bool(const QString&)> isInUse);

/// Shows the user what `action` throws.
void attempt(QWidget* parent, const QString& title, const std::function<void()>& action);

} // namespace tidemark
