#pragma once

#include "ui/models/workspace/workspace.h"

namespace tidemark {

inline constexpr const char* workspaceExtension = "tidemark-workspace";

/// By its name alone.
bool isWorkspace(const std::string& input);

/// Its relative paths are taken from its folder. Throws std::runtime_error, which names the file and the cause.
Workspace loadWorkspace(const QString& path);
/// Paths within its folder are written relative to that. A file that is there is replaced only if it is a workspace
/// that can be read. Throws std::runtime_error.
void saveWorkspace(const QString& path, Workspace workspace);
/// Where the window keeps the one that it had last, beside the user's settings.
QString lastWorkspacePath();

/// A workspace may come from anyone. These are the things in it that run code, or send the user's secrets or files
/// somewhere, and that the user has neither saved here nor trusted before.
QStringList untrustedParts(const Workspace& workspace);
void trust(const Workspace& workspace);

} // namespace tidemark
