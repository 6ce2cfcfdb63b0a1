#pragma once

#include <QString>

namespace tidemark {

/// Replaces the file atomically, or throws std::runtime_error.
void saveFile(const QString& path, const QByteArray& contents);

} // namespace tidemark
