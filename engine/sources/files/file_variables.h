#pragma once

#include "engine/formats/row.h"

#include <set>

namespace tidemark {

/// The variables and groups of all file inputs of one source.
class FileVariables {
public:
    /// Each input is added before any is read.
    void addInput(const std::string& path, const ColumnChoice& choice);

    /// Counts the variable and the group of a series. Throws InputError if there are too many of either.
    void count(const SeriesName& series);
    void finishFile(const Layout& layout, const ColumnChoice& choice);
    /// After the last input, it throws ColumnError if --variables names one that no file has had.
    void finishInput();

private:
    struct Input {
        std::string path;
        ColumnNames named;
    };

    std::vector<Input> m_inputs;
    std::size_t m_finishedInputs = 0;
    /// The items of --variables that some file has had.
    std::set<std::string> m_found;
    /// Some of the names that could have been given.
    ColumnNames m_present;
    std::set<std::string, std::less<>> m_variables;
    std::set<std::string, std::less<>> m_groups;
};

} // namespace tidemark
