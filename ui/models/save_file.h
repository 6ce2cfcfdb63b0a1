#pragma once

#include <QString>

namespace tidemark {

/// Replaces the file whole, or throws std::runtime_error and leaves it as it was. It refuses to replace a recording or
/// an alerts log.
void saveFile(const QString& path, const QByteArray& contents);

} // namespace tidemark
