#pragma once

#include "engine/core/input_error.h"
#include "engine/formats/packed/byte_source.h"

namespace tidemark {

/// A file that would unpack to more than it may.
class UnpacksTooFar : public InputError {
public:
    using InputError::InputError;
};

/// Bounds what a file may unpack to, with all that is packed inside it.
class UnpackLimit {
public:
    explicit UnpackLimit(std::uint64_t packedBytes) : m_packed(packedBytes) {}

    /// These two throw UnpacksTooFar if so many more bytes would pass the limit. Only the second counts them.
    void expect(std::uint64_t unpackedBytes) const;
    void count(std::uint64_t unpackedBytes);

    /// Parsing up to the limit takes many times as long as unpacking alone. So `unpackAll` is called, once, when some
    /// part of the file turns out to be packed as tightly as a bomb.
    void setLookAhead(std::function<void()> unpackAll) { m_unpackAll = std::move(unpackAll); }
    void lookAhead();

private:
    std::function<void()> m_unpackAll;
    std::uint64_t m_packed;
    std::uint64_t m_unpacked = 0;
};

/// Judges each MiB that is unpacked by the packed bytes that it took.
class BombWatch {
public:
    /// Both are totals so far.
    bool seesBomb(std::uint64_t packedBytes, std::uint64_t unpackedBytes);

private:
    std::uint64_t m_packed = 0;
    std::uint64_t m_unpacked = 0;
};

/// Returns the bytes as they are or, if they are compressed, unpacked and counted against the limit.
std::unique_ptr<ByteSource> unpacked(std::unique_ptr<ByteSource> bytes, std::shared_ptr<UnpackLimit> limit);
/// The same for a file, whose limit holds for each part of it that begins at its start.
std::unique_ptr<ByteSource> openUnpacked(const std::string& path);

} // namespace tidemark
