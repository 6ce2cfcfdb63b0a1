#pragma once

#include <QComboBox>

#include <optional>

namespace tidemark {

/// Picks a speed from a list, or takes a typed one.
class SpeedBox : public QComboBox {
    Q_OBJECT

public:
    SpeedBox();

    /// Returns nothing for automatic. Throws UsageError.
    std::optional<double> speed() const;
    void setSpeed(std::optional<double> speed);
};

} // namespace tidemark
