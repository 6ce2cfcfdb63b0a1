#pragma once

#include "engine/formats/row.h"

namespace tidemark {

/// How an input would be read, from the start of its first usable file.
struct Preview {
    struct Sample {
        std::string station;
        std::optional<Time> time;
        /// The first few readings, with NaN for a missing one.
        std::vector<double> readings;
        std::size_t count = 0;
        /// These are as in Row.
        std::string variable = {};
        std::optional<std::string> group = std::nullopt;
    };

    /// Empty if the format does not show within the part of the file that is read.
    Layout layout;
    /// In the file's order.
    std::vector<Sample> rows;
    /// The first few bad rows and warnings.
    std::vector<std::string> problems;
};

/// Reads a few megabytes at most, and nothing from a pipe or a device. Throws InputError.
Preview previewFiles(const std::string& input, const ColumnChoice& choice, std::size_t mostRows);

} // namespace tidemark
