#pragma once

#include "engine/formats/held_row.h"

namespace tidemark {

/// An Argo float's cycle has a primary profile, and may have further ones before or after it, such as one near the
/// surface. Those are more readings of the same report, so they join the primary one's row.
class ProfileJoiner {
public:
    explicit ProfileJoiner(RowSink& sink) : m_sink(sink) {}

    /// Holds rows back, many megabytes at a time. `scheme` is the row's VERTICAL_SAMPLING_SCHEME, and `cycle` is empty
    /// if that is unknown.
    void add(const Row& row, std::size_t number, std::string_view scheme, const std::string& cycle);
    void finish();
    /// The number that the row which is being passed on was added with.
    std::size_t number() const { return m_number; }

private:
    struct Profile : HeldRow {
        /// Empty if only its time can tie it to another.
        std::string cycle;
        bool primary = false;
        /// Whether another profile has taken its readings.
        bool joined = false;
    };

    void join();

    RowSink& m_sink;
    std::vector<Profile> m_held;
    std::size_t m_heldBytes = 0;
    std::size_t m_number = 0;
};

} // namespace tidemark
