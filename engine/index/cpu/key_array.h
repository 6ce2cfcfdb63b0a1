#pragma once

#include "engine/index/cpu/huge_pages.h"
#include "engine/index/sorted_array.h"

#include <algorithm>
#include <memory>

namespace tidemark {

/// An uninitialised array that grows ahead of need.
template <class T>
class GrowingArray {
public:
    /// Makes room for `count` elements and one more. If it grows, only the first `kept` keep their contents.
    T* prepare(std::size_t count, Footprint& footprint, std::size_t kept = 0)
    {
        if (count >= m_capacity) {
            const std::size_t capacity = count + count / 2 + 1024;
            auto elements = std::make_unique_for_overwrite<T[]>(capacity);
            preferHugePages(elements.get(), capacity * sizeof(T));
            std::copy_n(m_elements.get(), kept, elements.get());
            m_elements = std::move(elements);
            footprint.bytes += (capacity - m_capacity) * sizeof(T);
            ++footprint.allocations;
            m_capacity = capacity;
        }
        return m_elements.get();
    }

    T* data() const { return m_elements.get(); }
    std::size_t capacity() const { return m_capacity; }

private:
    std::unique_ptr<T[]> m_elements;
    std::size_t m_capacity = 0;
};

} // namespace tidemark
