#pragma once

#include <memory>

namespace tidemark {

/// Like std::optional, but it takes no room for its value while it has none.
template <class Value>
class OptionalBox {
public:
    OptionalBox() = default;
    OptionalBox(const OptionalBox& other) : m_value(other ? std::make_unique<Value>(*other) : nullptr) {}
    OptionalBox(OptionalBox&&) noexcept = default;
    OptionalBox& operator=(const OptionalBox&) = delete;
    OptionalBox& operator=(OptionalBox&&) noexcept = default;
    ~OptionalBox() = default;

    Value& emplace(const auto&... arguments) { return *(m_value = std::make_unique<Value>(arguments...)); }
    void reset() { m_value.reset(); }

    explicit operator bool() const { return m_value != nullptr; }
    Value& operator*() { return *m_value; }
    const Value& operator*() const { return *m_value; }
    Value* operator->() { return m_value.get(); }
    const Value* operator->() const { return m_value.get(); }

    template <typename Archive>
    void serialize(Archive& archive)
    {
        bool isThere = m_value != nullptr;
        archive(isThere);
        if constexpr (Archive::is_loading::value) {
            m_value = isThere ? std::make_unique<Value>() : nullptr;
        }
        if (isThere) {
            archive(*m_value);
        }
    }

private:
    std::unique_ptr<Value> m_value;
};

} // namespace tidemark
