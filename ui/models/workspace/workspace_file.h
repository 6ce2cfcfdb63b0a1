#pragma once

#include "ui/models/workspace/workspace.h"

namespace tidemark {

inline constexpr const char* workspaceExtension = "tidemark-workspace";

/// Decides by the file's extension, without opening it.
bool isWorkspace(const std::string& input);

/// Resolves relative paths against the workspace's folder. Throws std::runtime_error, which names the file and the
/// cause.
Workspace loadWorkspace(const QString& path);
/// Paths within the workspace's folder are written as relative. An existing file is replaced only if it is a workspace
/// that can be read. Throws std::runtime_error.
void saveWorkspace(const QString& path, Workspace workspace);
/// The file, beside the user's settings, in which the window saves its last workspace.
QString lastWorkspacePath();

/// A workspace may come from anyone. This describes the parts of it that run code, or send the user's secrets or files
/// somewhere, and that the user has neither saved here nor trusted before.
QStringList untrustedParts(const Workspace& workspace);
void trust(const Workspace& workspace);

} // namespace tidemark
