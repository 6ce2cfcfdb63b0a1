#pragma once

#include "engine/settings/engine_settings.h"
#include "engine/sources/source_spec.h"

#include <QByteArray>
#include <QSize>
#include <QStringList>

namespace tidemark {

enum class Theme { Light, Dark };

/// How the window looked. What is left empty stays as it is.
struct WorkspaceView {
    std::optional<Theme> theme;
    std::optional<bool> localTime;
    /// The selected ones.
    std::optional<std::vector<std::string>> stations;
    std::optional<QSize> size;
    /// Panels, by name, whose tabs are in front.
    QStringList front;
    QStringList closed;
    /// Where the panels are, as QMainWindow saves it.
    QByteArray docks;

    bool operator==(const WorkspaceView&) const = default;
};

/// What a user has set up. It names no output, so opening one overwrites and publishes nothing.
struct Workspace {
    std::vector<SourceSpec> sources;
    /// Its quantiles, forecast and checks give way to the three below.
    EngineSettings engine;
    /// If they are given.
    std::optional<Quantiles> quantiles;
    std::optional<bool> forecast;
    std::optional<bool> checks;
    WorkspaceView view;
};

/// The engine's settings. Without quantiles in the workspace, those are a recording's among its sources, or the usual
/// ones. Only a window forecasts and checks without being told to; `alerting` turns the checks on as well.
/// Throws UsageError, and InputError for a recording that cannot be read.
EngineSettings settingsOf(const Workspace& workspace, bool forWindow, bool alerting = false);

/// The same sources, with all that are not live as one, so that they play in time order. Throws UsageError if they
/// differ in more than how they are read.
std::vector<SourceSpec> inTimeOrder(const std::vector<SourceSpec>& sources);

} // namespace tidemark
