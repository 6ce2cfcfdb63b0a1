#pragma once

#include <cstddef>

namespace tidemark {

/// An address in GPU memory. It cannot be dereferenced, and converts neither to nor from a host pointer, so mixing the
/// two up does not compile.
template <class T>
class DevicePointer {
public:
    DevicePointer() = default;

    /// The caller must make sure that the address is in device memory.
    static DevicePointer fromRaw(T* address)
    {
        DevicePointer pointer;
        pointer.m_address = address;
        return pointer;
    }

    /// For a kernel's argument, or cudaMemcpy.
    T* raw() const { return m_address; }

    DevicePointer operator+(std::ptrdiff_t elements) const { return fromRaw(m_address + elements); }
    bool operator==(const DevicePointer&) const = default;

private:
    T* m_address = nullptr;
};

/// A CUDA stream, named without CUDA's headers.
class DeviceStream {
public:
    DeviceStream() = default;
    explicit DeviceStream(void* handle) : m_handle(handle) {}

    /// `stream.as<cudaStream_t>()`.
    template <class Handle>
    Handle as() const
    {
        return static_cast<Handle>(m_handle);
    }

private:
    void* m_handle = nullptr;
};

} // namespace tidemark
