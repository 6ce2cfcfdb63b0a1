#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tidemark {

/// A value for each variable, in order of first appearance. Values never move. It is quick where the variables take
/// turns, as those of a table's rows do.
template <class Value>
class PerVariable {
public:
    struct Entry {
        std::string variable;
        std::unique_ptr<Value> value;
    };

    /// Null if the variable has none.
    Value* find(std::string_view variable)
    {
        for (std::size_t tried = 0; tried < m_entries.size(); ++tried) {
            m_last = m_last + 1 < m_entries.size() ? m_last + 1 : 0;
            if (isSame(m_entries[m_last].variable, variable)) {
                return m_entries[m_last].value.get();
            }
        }
        return nullptr;
    }

    template <class... Arguments>
    Value& add(std::string_view variable, Arguments&&... arguments)
    {
        m_last = m_entries.size();
        m_entries.push_back({std::string(variable), std::make_unique<Value>(std::forward<Arguments>(arguments)...)});
        return *m_entries.back().value;
    }

    /// Adds a value if the variable has none.
    Value& operator[](std::string_view variable)
    {
        Value* const found = find(variable);
        return found != nullptr ? *found : add(variable);
    }

    std::size_t size() const { return m_entries.size(); }
    auto begin() const { return m_entries.begin(); }
    auto end() const { return m_entries.end(); }

private:
    /// Names are short, so a loop is quicker than a call of memcmp.
    static bool isSame(std::string_view a, std::string_view b)
    {
        std::size_t same = 0;
        while (a.size() == b.size() && same < a.size() && a[same] == b[same]) {
            ++same;
        }
        return same == a.size() && same == b.size();
    }

    std::vector<Entry> m_entries;
    std::size_t m_last = 0;
};

} // namespace tidemark
