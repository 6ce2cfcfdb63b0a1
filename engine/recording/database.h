#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

struct sqlite3;      // NOLINT(readability-identifier-naming): SQLite's
struct sqlite3_stmt; // NOLINT(readability-identifier-naming): SQLite's

namespace tidemark {

class DatabaseError : public std::runtime_error {
public:
    enum class Kind { Damaged, NotADatabase, InUse, NeedsRecovery, Other };

    DatabaseError(Kind kind, const std::string& cause) : std::runtime_error(cause), m_kind(kind) {}

    Kind kind() const { return m_kind; }

private:
    Kind m_kind;
};

[[noreturn]] void throwDamaged(const std::string& cause);

/// An SQLite database whose tables all have an integer key first and a checksum of the row last.
/// Everything here throws DatabaseError.
class Database {
public:
    using Bytes = std::span<const std::byte>;
    using Cell = std::variant<std::int64_t, double, std::string_view, Bytes>;

    /// A row that has passed its checksum, without key and checksum. Cells are taken in order, each as its own type.
    class Row {
    public:
        explicit Row(std::span<const Cell> cells) : m_cells(cells) {}

        std::int64_t integer() { return take<std::int64_t>(); }
        /// An integer that is not negative.
        std::uint64_t count();
        double real() { return take<double>(); }
        std::string text() { return std::string(take<std::string_view>()); }

        template <class Element>
        void array(std::vector<Element>& into)
        {
            const auto bytes = take<Bytes>();
            into.resize(bytes.size() / sizeof(Element));
            if (!into.empty()) {
                std::memcpy(into.data(), bytes.data(), into.size() * sizeof(Element));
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

        std::span<const Cell> m_cells;
    };

    enum class Access { Read, Write };

    /// The file must exist; it may be empty.
    Database(const std::string& path, Access access);

    void execute(const std::string& sql);
    std::int64_t pragma(const std::string& name);

    /// Adds or replaces a row.
    void put(const std::string& table, std::int64_t key, std::initializer_list<Cell> cells);
    /// Throws Kind::Damaged if the row is missing or fails its checksum. The row is valid only inside `read`.
    void get(const std::string& table, std::int64_t key, const std::function<void(Row)>& read);

private:
    struct Close {
        void operator()(sqlite3* connection) const;
        void operator()(sqlite3_stmt* statement) const;
    };

    sqlite3_stmt* prepared(const std::string& sql);
    /// Throws if SQLite's status is an error, and otherwise returns it.
    int check(int status) const;

    std::unique_ptr<sqlite3, Close> m_connection;
    std::map<std::string, std::unique_ptr<sqlite3_stmt, Close>> m_statements;
};

} // namespace tidemark
