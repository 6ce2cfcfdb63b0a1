#include "engine/net/descriptor.h"

#include "engine/net/link_error.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>

namespace tidemark {

Descriptor::Descriptor(int number, const char* failure) : m_number(number)
{
    if (const int error = errno; number < 0) {
        throw systemError(failure, error);
    }
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept
{
    std::swap(m_number, other.m_number);
    return *this;
}

Descriptor::~Descriptor()
{
    if (m_number >= 0) {
        close(m_number);
    }
}

bool waitToRead(int descriptor, Duration timeout)
{
    pollfd request{descriptor, POLLIN, 0};
    const Duration left = std::max(timeout, Duration());
    const timespec length{left / std::chrono::seconds(1), (left % std::chrono::seconds(1)).count()};
    return ppoll(&request, 1, &length, nullptr) > 0;
}

std::optional<std::string_view> readSome(int descriptor, std::span<char> buffer)
{
    const ssize_t size = read(descriptor, buffer.data(), buffer.size());
    if (size < 0 && errno != EAGAIN && errno != EINTR) {
        throw systemError("cannot read");
    }
    return size == 0 ? std::nullopt : std::optional(std::string_view(buffer.data(), std::max<ssize_t>(size, 0)));
}

} // namespace tidemark
