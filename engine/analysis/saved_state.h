#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace tidemark {

static_assert(std::endian::native == std::endian::little, "saved states are the bytes of their fields");

/// A type takes part in saving by listing its members in `template <typename Archive> void fields(Archive&)`, which
/// serves StateWriter and StateReader alike. Numbers, times and arrays of them need nothing.
template <typename T, typename Archive>
concept HasFields = requires(T& value, Archive& archive) { value.fields(archive); };

class StateWriter {
public:
    template <typename... Values>
    void operator()(Values&... values)
    {
        (write(values), ...);
    }

    static void require(bool /*sound*/) {}
    std::string take() { return std::move(m_bytes); }

private:
    template <typename T>
    void write(T& value)
    {
        if constexpr (HasFields<T, StateWriter>) {
            value.fields(*this);
        } else if constexpr (std::is_trivially_copyable_v<T>) {
            m_bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
        } else {
            std::uint64_t size = value.size();
            write(size);
            if constexpr (std::is_same_v<T, std::string>) {
                m_bytes += value;
            } else {
                std::ranges::for_each(value, [this](auto& element) { write(element); });
            }
        }
    }

    std::string m_bytes;
};

/// Throws std::runtime_error if the bytes run out.
class StateReader {
public:
    explicit StateReader(std::string_view bytes) : m_bytes(bytes) {}

    template <typename... Values>
    void operator()(Values&... values)
    {
        (read(values), ...);
    }

    /// For the reader of a state to say what must hold of it.
    static void require(bool sound)
    {
        if (!sound) {
            throw std::runtime_error("the saved state of the forecast and the checks is damaged");
        }
    }

private:
    template <typename T>
    void read(T& value)
    {
        if constexpr (HasFields<T, StateReader>) {
            value.fields(*this);
        } else if constexpr (std::is_trivially_copyable_v<T>) {
            require(m_bytes.size() >= sizeof value);
            std::memcpy(static_cast<void*>(&value), m_bytes.begin(), sizeof value);
            m_bytes.remove_prefix(sizeof value);
        } else {
            std::uint64_t size = 0;
            read(size);
            require(size <= m_bytes.size());
            value.clear();
            if constexpr (std::is_same_v<T, std::string>) {
                value = m_bytes.substr(0, size);
                m_bytes.remove_prefix(size);
            }
            while (value.size() < size) {
                value.push_back({});
                read(value.back());
            }
        }
    }

    std::string_view m_bytes;
};

} // namespace tidemark
