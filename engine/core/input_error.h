#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace tidemark {

/// An input that cannot be read on.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// An input that is not in any of the formats, or is in no state to be read at all.
class NotData : public InputError {
public:
    using InputError::InputError;
};

/// An input that could be read if other columns were chosen.
class ColumnError : public InputError {
public:
    ColumnError(const std::string& message, std::vector<std::string> columns)
        : InputError(message), m_columns(std::move(columns))
    {
    }

    const std::vector<std::string>& columns() const { return m_columns; }

private:
    std::vector<std::string> m_columns;
};

/// An input whose dates cannot be read until their order is known.
class DateOrderError : public InputError {
public:
    using InputError::InputError;
};

/// One row that cannot be used. The message is the cause alone; the reader adds the file and line.
class BadRow : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A date that can be read in several orders, or only in another than those before it.
class UnclearDate : public BadRow {
public:
    using BadRow::BadRow;
};

} // namespace tidemark
