#pragma once

#include "engine/formats/units/unit.h"

#include <memory>
#include <span>

union cv_converter;

namespace tidemark {

/// Converts readings between two units of one quantity. Any thread may make or use one.
class UnitConversion {
public:
    /// It changes nothing.
    UnitConversion() = default;
    UnitConversion(Unit from, Unit to);

    bool changesReadings() const { return m_converter != nullptr; }
    Unit from() const { return m_from; }

    /// The result fits a float32 if the reading does, and otherwise has 15 digits.
    double operator()(double reading) const;
    void apply(std::span<double> readings) const;

private:
    Unit m_from;
    std::shared_ptr<const cv_converter> m_converter;
    /// What 0 becomes, less the zero that differences ignore.
    double m_ignoredOffset = 0;
    bool m_hasOffset = false;
};

} // namespace tidemark
