#pragma once

#include "engine/sources/source_spec.h"

#include <QMap>
#include <QStringList>

namespace tidemark {

/// One entry of a live source's form.
struct LinkField {
    /// "scheme", "hosts", "user" and "path" are parts of the URL, "address" is a whole HTTP URL, "mirror" is a preset's
    /// URL, "every" is --every, and "more" takes all settings that have no field. Any other key names a setting.
    std::string key;
    QString label;
    QString hint = {};
    QString initial = {};
    /// Returns the values to pick from. It is called whenever the list is opened.
    QStringList (*choices)() = nullptr;
};

/// A kind of live source as the dialog shows it, with the conversion between its fields and a SourceSpec.
struct LinkKind {
    using Values = QMap<std::string, QString>;

    QString title;
    std::vector<std::string> schemes;
    QString help;
    std::vector<LinkField> fields;

    /// Returns nothing if the source is of another kind, or its URL cannot be taken apart.
    std::optional<Values> valuesOf(const SourceSpec& spec) const;
    /// Sets the input and the polling interval. Throws std::invalid_argument.
    void store(const Values& values, SourceSpec& spec) const;
};

std::vector<LinkKind> linkKinds();

} // namespace tidemark
