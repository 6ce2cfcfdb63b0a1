#pragma once

#include "entry_key.h"
#include "sorted_index.h"

#include <memory>

namespace tidemark {

/// Room for keys that grows ahead of need and is never initialised.
class KeyArray {
public:
    /// Makes room for `count` keys and a sentinel. The contents are lost if it grows.
    EntryKey* prepare(std::size_t count, Footprint& footprint)
    {
        if (count >= m_capacity) {
            const std::size_t capacity = count + count / 2 + 1024;
            m_keys = std::make_unique_for_overwrite<EntryKey[]>(capacity);
            footprint.bytes += (capacity - m_capacity) * sizeof(EntryKey);
            ++footprint.allocations;
            m_capacity = capacity;
        }
        return m_keys.get();
    }

    EntryKey* data() const { return m_keys.get(); }

private:
    std::unique_ptr<EntryKey[]> m_keys;
    std::size_t m_capacity = 0;
};

} // namespace tidemark
