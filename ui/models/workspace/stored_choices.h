#pragma once

#include "engine/sources/source_spec.h"

class QSettings;

namespace tidemark {

/// These two use the current group of `settings`. A stored choice that is no longer valid loads as the defaults.
ColumnChoice loadChoice(const QSettings& settings);
void storeChoice(QSettings& settings, const ColumnChoice& choice);

/// Keeps the source's choices in the user's settings, under the header of its first file.
void rememberChoice(const SourceSpec& spec);
/// Returns the last choice for a file with the same header, unless that was the defaults.
std::optional<ColumnChoice> rememberedChoice(const std::vector<std::string>& inputs);

} // namespace tidemark
