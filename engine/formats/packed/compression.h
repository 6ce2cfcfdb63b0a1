#pragma once

#include <memory>
#include <span>
#include <string_view>

namespace tidemark {

/// The most memory that a compressed stream may ask for as its window. `xz -9` and `zstd --ultra -22` stay within it.
inline constexpr unsigned mostWindowBits = 27;

/// Unpacks one stream of one library.
class Codec {
public:
    enum class Outcome { More, End, Damaged, WindowTooLarge };

    Codec() = default;
    Codec(const Codec&) = delete;
    Codec& operator=(const Codec&) = delete;
    virtual ~Codec() = default;

    /// Removes the bytes that it has read from `input`, and those that it has filled from `room`.
    virtual Outcome unpack(std::string_view& input, std::span<char>& room) = 0;
};

/// A way to compress a single file.
struct Compression {
    /// Also the name of its program.
    std::string_view name;
    std::string_view extension;
    bool (*hasSignature)(std::string_view start);
    /// The bytes with which a further stream may begin.
    std::string_view firstBytes;
    std::unique_ptr<Codec> (*createCodec)(char firstByte);
};

/// It also unpacks zlib and raw deflate data, which have no signature.
const Compression& gzipCompression();
/// These two return null if there is none.
const Compression* compressionOfSignature(std::string_view start);
const Compression* compressionOfExtension(std::string_view extension);

} // namespace tidemark
