#pragma once

#include "engine/settings/engine_settings.h"
#include "engine/sources/source_spec.h"

#include <QStringList>

#include <functional>

namespace tidemark {

/// Another window. It is a process of its own, so nothing that happens in it can touch this engine.
struct NewWindow {
    QStringList arguments;
    /// It shows past or simulated data, so it must not replace the last workspace.
    bool forReview = false;
};

/// The window that plays this source, on the card that `settings` choose. Throws UsageError.
NewWindow windowFor(const SourceSpec& spec, const EngineSettings& settings);

/// Throws std::runtime_error.
void startWindowProcess(const NewWindow& window);
/// Whether this process was started with NewWindow::forReview.
bool isReviewWindow();
/// The title of this process's window. `workspace` is the name of the one that it shows, if any.
QString windowTitleFor(const QString& workspace = {});

/// Stands for startWindowProcess, so that a test can see what would be started.
using StartWindow = std::function<void(const NewWindow&)>;

} // namespace tidemark
