#pragma once

#include "engine/core/time.h"

#include <QString>

#include <functional>

class QWidget;

namespace tidemark {

/// Asks until the answer is a duration such as 6h, or is empty for none.
void askForDuration(QWidget* parent, const QString& title, const QString& question, std::optional<Duration> now,
                    const std::function<void(std::optional<Duration>)>& use);

} // namespace tidemark
