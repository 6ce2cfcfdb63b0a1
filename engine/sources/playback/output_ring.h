#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tidemark {

/// Takes a recording's outputs from the source's thread to the engine's, beside the steps in the feed. A row has the
/// same place as its step, so the feed's own ordering guards it, and steps need no room for it.
class OutputRing {
public:
    /// At least as many steps as a feed holds.
    static constexpr std::size_t capacity = 32'768;

    // The source's side.

    /// The names that the engine was last told of.
    const std::vector<std::string>& names() const { return m_names; }
    void setNames(const std::vector<std::string>& names)
    {
        m_names = names;
        m_rows.resize(capacity);
    }
    /// The values must stay valid until others are staged.
    void stage(std::span<const double> values) { m_staged = values; }
    /// Gives the staged values to the step that is about to be published under this number.
    void keepFor(std::uint64_t step)
    {
        if (!m_names.empty()) {
            m_rows[step % capacity].assign(m_staged.begin(), m_staged.end());
        }
    }

    // The engine's side.

    /// For a step that follows the first names and has not been released. It is empty if the step has no outputs.
    std::span<const double> of(std::uint64_t step) const { return m_rows[step % capacity]; }

private:
    std::vector<std::string> m_names;
    std::span<const double> m_staged;
    std::vector<std::vector<double>> m_rows;
};

} // namespace tidemark
