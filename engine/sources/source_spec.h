#pragma once

#include "engine/core/time.h"
#include "engine/core/usage_error.h"
#include "engine/formats/columns.h"

#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace tidemark {

inline constexpr double maxSpeed = std::numeric_limits<double>::infinity();

/// A source as the user describes it, on the command line or in a dialog.
struct SourceSpec {
    /// Files, folders, "-" or URLs. They play together, in time order.
    std::vector<std::string> inputs;
    ColumnChoice columns;
    /// Data time for each unit of real time. If it is empty, the source chooses.
    std::optional<double> speed;
    /// Whether a bad row ends the source.
    bool strict = false;
    /// The first and last position to give results for. What comes before still builds up the state.
    std::optional<Time> from = std::nullopt;
    std::optional<Time> to = std::nullopt;
    /// Whether files and named pipes are read as they grow, without end.
    bool follow = false;
    /// How often an HTTP input is polled. If this is empty, it is fetched once.
    std::optional<Duration> every = std::nullopt;

    bool operator==(const SourceSpec&) const = default;
};

/// Reads "10", "0.5x" or "max". Throws UsageError.
double parseSpeed(std::string_view text);
std::string formatSpeed(double speed);

/// A short name for lists and messages.
std::string titleOf(const SourceSpec& spec);

/// The arguments that name its inputs and say how to read them, but not what part or how fast.
std::vector<std::string> readingArguments(const SourceSpec& spec);

/// A shell command that opens the window on this source.
std::string commandFor(const SourceSpec& spec);

} // namespace tidemark
