#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace tidemark {

/// Bytes that are read once, from the start. Its functions throw InputError with the cause alone.
class ByteSource {
public:
    /// Every signature lies within this many bytes of the start.
    static constexpr std::size_t startBytes = 1024;

    ByteSource() = default;
    ByteSource(const ByteSource&) = delete;
    ByteSource& operator=(const ByteSource&) = delete;
    virtual ~ByteSource() = default;

    /// The first bytes, which next() will still give. Call it before next().
    std::string_view start();
    /// The next piece, valid until the next call. It is empty at the end.
    std::string_view next();
    /// Reads to the end, and so verifies any checksum.
    void skipRest();
    /// How much has been read, from 0 to 1. It is 1 only after the last piece.
    double share() const;

    /// At the end: whether the bytes break off before a mark that should end them.
    virtual bool isCut() const { return false; }
    /// At the end: whether bytes that are not read follow that mark.
    virtual bool hasTrailingBytes() const { return false; }

protected:
    /// Returns the number of bytes written, which is 0 only at the end.
    virtual std::size_t fill(std::span<char> room) = 0;
    virtual double shareFilled() const = 0;

private:
    void fillUpTo(std::size_t size);

    std::string m_piece;
    std::size_t m_filled = 0;
    bool m_ended = false;
};

using OpenBytes = std::function<std::unique_ptr<ByteSource>()>;

std::unique_ptr<ByteSource> openFileBytes(const std::string& path);

} // namespace tidemark
