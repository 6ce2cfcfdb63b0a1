#pragma once

#include "engine/core/series/channel_name.h"
#include "engine/settings/setting_values.h"
#include "ui/models/channels/user_group.h"

#include <QByteArray>
#include <QSize>
#include <QStringList>

namespace tidemark {

enum class Theme { Light, Dark };

/// How the window looked. Opening a workspace leaves the window as it is for each member that is empty.
struct WorkspaceView {
    std::optional<Theme> theme;
    std::optional<bool> localTime;
    /// The selected stations.
    std::optional<std::vector<std::string>> stations;
    std::optional<QSize> size;
    /// The names of the panels whose tabs are in front.
    QStringList front;
    QStringList closed;
    /// Where the panels are, as QMainWindow saves it.
    QByteArray docks;
    /// These two always replace the window's.
    ChannelName channel = {};
    std::vector<ChannelName> sideBySide = {};

    bool operator==(const WorkspaceView&) const = default;
};

/// What a user has set up. It names no output, so opening one overwrites and publishes nothing.
struct Workspace : EngineChoices {
    std::vector<SourceSpec> sources;
    WorkspaceView view;
    std::vector<UserGroup> groups = {};
};

/// Settles the defaults that depend on the command and the inputs. Quantiles default to those of a recording among the
/// sources, or else the standard ones. Only the window forecasts and checks by default; `alerting` also turns the
/// checks on. The user's groups go into the roster, except for the window, which keeps them apart. Throws UsageError,
/// or InputError for a recording that cannot be read.
EngineSettings settingsOf(const Workspace& workspace, bool forWindow, bool alerting = false);

/// Returns the workspace's sources with the command line's settings, `given`, applied on top. Reading options apply
/// only if the command line has no inputs of its own. Throws UsageError.
std::vector<SourceSpec> withOverrides(std::vector<SourceSpec> sources, const SourceSpec& given);

/// Merges all sources that are not live into one, so that they play in time order. Throws UsageError if they differ in
/// "from", "to" or "strict".
std::vector<SourceSpec> inTimeOrder(const std::vector<SourceSpec>& sources);

} // namespace tidemark
