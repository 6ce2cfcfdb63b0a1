#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace tidemark {

/// An input that cannot be read any further.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// An input that is in none of the known formats, or cannot be read at all.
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

/// A date whose order of day and month is ambiguous, or contradicts that of the earlier dates.
class UnclearDate : public BadRow {
public:
    using BadRow::BadRow;
};

} // namespace tidemark
