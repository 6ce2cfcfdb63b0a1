#pragma once

#include "ui/models/workspace/workspace.h"

namespace tidemark {

inline constexpr int workspaceVersion = 1;

/// See docs/workspace.md. Paths are left as they are.
QByteArray toJson(const Workspace& workspace);
/// Throws std::invalid_argument, which names the line or the key.
Workspace workspaceFromJson(const QByteArray& json);

} // namespace tidemark
