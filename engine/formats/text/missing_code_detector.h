#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

namespace tidemark {

/// Watches an input's lowest and highest readings for a value that may stand for "missing", such as -999.
class MissingCodeDetector {
public:
    /// The reading must be finite.
    void add(double reading)
    {
        ++m_count;
        m_low.add(reading);
        m_high.add(-reading);
    }

    std::uint64_t count() const { return m_count; }

    std::optional<std::string> warning() const;

private:
    struct Suspect {
        double value = 0;
        std::uint64_t count = 0;
    };

    struct LowEnd {
        void add(double reading)
        {
            if (reading < next) [[unlikely]] {
                next = reading < lowest ? lowest : (reading > lowest ? reading : next);
                count = reading < lowest ? 1 : count + (reading == lowest ? 1 : 0);
                lowest = reading < lowest ? reading : lowest;
            }
        }

        double lowest = std::numeric_limits<double>::infinity();
        /// The second lowest distinct value.
        double next = lowest;
        std::uint64_t count = 0;
    };

    std::optional<Suspect> suspect() const;

    std::uint64_t m_count = 0;
    LowEnd m_low;
    /// It receives the readings negated, so its lowest is the highest reading.
    LowEnd m_high;
};

} // namespace tidemark
