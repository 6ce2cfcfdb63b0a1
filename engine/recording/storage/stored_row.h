#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace tidemark {

static_assert(std::endian::native == std::endian::little, "Numbers and arrays are stored as they lie in memory.");

class DatabaseError : public std::runtime_error {
public:
    enum class Kind { Damaged, NotADatabase, InUse, NeedsRecovery, Other };

    DatabaseError(Kind kind, const std::string& cause) : std::runtime_error(cause), m_kind(kind) {}

    Kind kind() const { return m_kind; }

private:
    Kind m_kind;
};

[[noreturn]] inline void throwDamaged(const std::string& cause)
{
    throw DatabaseError(DatabaseError::Kind::Damaged, cause);
}

using StoredBytes = std::span<const std::byte>;
using StoredCell = std::variant<std::int64_t, double, std::string_view, StoredBytes>;

/// A row that has passed its checksum, without its key. Cells are taken in order, each as its own type.
class StoredRow {
public:
    explicit StoredRow(std::span<const StoredCell> cells) : m_cells(cells) {}

    bool atEnd() const { return m_cells.empty(); }
    std::int64_t integer() { return take<std::int64_t>(); }
    double real() { return take<double>(); }
    std::string text() { return std::string(take<std::string_view>()); }
    StoredBytes arrayBytes() { return take<StoredBytes>(); }

    /// An integer that is not negative.
    std::uint64_t count()
    {
        const std::int64_t value = integer();
        if (value < 0) {
            throwDamaged("a count is negative");
        }
        return value;
    }

    template <class Array>
    void array(Array& into)
    {
        const StoredBytes bytes = arrayBytes();
        into.resize(bytes.size() / sizeof(into[0]));
        if (!into.empty()) {
            std::memcpy(into.data(), bytes.data(), into.size() * sizeof(into[0]));
        }
    }

private:
    template <class Type>
    Type take()
    {
        if (m_cells.empty() || !std::holds_alternative<Type>(m_cells.front())) {
            throwDamaged("a row does not fit its table");
        }
        const Type value = std::get<Type>(m_cells.front());
        m_cells = m_cells.subspan(1);
        return value;
    }

    std::span<const StoredCell> m_cells;
};

/// The row is valid only during the call.
using ReadRow = std::function<void(StoredRow)>;

} // namespace tidemark
