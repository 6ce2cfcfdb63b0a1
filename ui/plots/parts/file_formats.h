#pragma once

#include "engine/core/usage_error.h"

#include <QFileInfo>
#include <QStringList>

namespace tidemark {

// A table of file formats is an array of structs, each with an `extension` in lower case and without the dot.

QStringList extensionsOf(const auto& formats)
{
    QStringList extensions;
    for (const auto& format : formats) {
        extensions << format.extension;
    }
    return extensions;
}

/// The table's entry for the path's extension. Throws UsageError if there is none.
template <class Formats>
Formats::value_type formatForPath(const QString& path, const Formats& formats)
{
    const QStringList extensions = extensionsOf(formats);
    const qsizetype found = extensions.indexOf(QFileInfo(path).suffix().toLower());
    if (found < 0) {
        throw UsageError((path + ": the name must end in ." + extensions.join(", .")).toStdString());
    }
    return formats[found];
}

} // namespace tidemark
