#pragma once

#include "engine/sources/source_spec.h"

class QSettings;

namespace tidemark {

/// In the settings' present group. What cannot be read any more gives the defaults.
ColumnChoice loadChoice(const QSettings& settings);
void storeChoice(QSettings& settings, const ColumnChoice& choice);

/// Keeps the source's choices in the user's settings, under the header of its first file.
void rememberChoice(const SourceSpec& spec);
/// What was chosen last for a file with the same header, if that was not the defaults.
std::optional<ColumnChoice> rememberedChoice(const std::vector<std::string>& inputs);

} // namespace tidemark
