#pragma once

#include "engine/settings/settings_table.h"

class QWidget;

namespace tidemark {

/// Asks for one setting, starting from its value in `current`, until the answer is valid or is empty for the default.
/// In the values that `use` gets, all other settings have their defaults.
void askForSetting(QWidget* parent, const Setting& setting, const SettingValues& current,
                   const std::function<void(const SettingValues&)>& use);

} // namespace tidemark
