// libarchive has filters for all of these. But it does not verify gzip's checksum, sets no limit on xz's memory, and
// drops up to 128 KiB of good data before a cut.

#include "engine/formats/packed/compression.h"

#include "engine/core/text.h"

#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

/// The streams of zlib, liblzma and libbz2 have members of the same names. Returns what `run` returns.
template <class Stream>
auto runOn(Stream& stream, std::string_view& input, std::span<char>& room, auto run)
{
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(input.data()));
    stream.avail_in = static_cast<decltype(stream.avail_in)>(input.size());
    stream.next_out = reinterpret_cast<decltype(stream.next_out)>(room.data());
    stream.avail_out = static_cast<decltype(stream.avail_out)>(room.size());
    const auto status = run(&stream);
    input.remove_prefix(input.size() - stream.avail_in);
    room = room.last(stream.avail_out);
    return status;
}

void requireMemory(bool got)
{
    if (!got) {
        throw std::bad_alloc();
    }
}

class ZlibCodec final : public Codec {
public:
    /// Some servers send "deflate" without the zlib header that it should have.
    explicit ZlibCodec(char firstByte)
    {
        constexpr int gzipOrZlib = 32;
        const bool hasHeader = firstByte == '\x1f' || (firstByte & 0xf) == Z_DEFLATED;
        requireMemory(inflateInit2(&m_stream, hasHeader ? MAX_WBITS + gzipOrZlib : -MAX_WBITS) == Z_OK);
    }
    ~ZlibCodec() override { inflateEnd(&m_stream); }

    Outcome unpack(std::string_view& input, std::span<char>& room) override
    {
        const int status = runOn(m_stream, input, room, [](z_stream* stream) { return inflate(stream, Z_NO_FLUSH); });
        if (status == Z_OK || status == Z_BUF_ERROR) {
            return Outcome::More;
        }
        return status == Z_STREAM_END ? Outcome::End : Outcome::Damaged;
    }

private:
    z_stream m_stream{};
};

class XzCodec final : public Codec {
public:
    explicit XzCodec(char /*firstByte*/)
    {
        constexpr std::uint64_t besideWindow = 1 << 20;
        requireMemory(lzma_stream_decoder(&m_stream, (1U << mostWindowBits) + besideWindow, 0) == LZMA_OK);
    }
    ~XzCodec() override { lzma_end(&m_stream); }

    Outcome unpack(std::string_view& input, std::span<char>& room) override
    {
        switch (runOn(m_stream, input, room, [](lzma_stream* stream) { return lzma_code(stream, LZMA_RUN); })) {
        case LZMA_OK:
        case LZMA_BUF_ERROR:
            return Outcome::More;
        case LZMA_STREAM_END:
            return Outcome::End;
        case LZMA_MEMLIMIT_ERROR:
            return Outcome::WindowTooLarge;
        default:
            return Outcome::Damaged;
        }
    }

private:
    lzma_stream m_stream{};
};

class Bzip2Codec final : public Codec {
public:
    explicit Bzip2Codec(char /*firstByte*/) { requireMemory(BZ2_bzDecompressInit(&m_stream, 0, 0) == BZ_OK); }
    ~Bzip2Codec() override { BZ2_bzDecompressEnd(&m_stream); }

    Outcome unpack(std::string_view& input, std::span<char>& room) override
    {
        const int status = runOn(m_stream, input, room, BZ2_bzDecompress);
        if (status == BZ_OK) {
            return Outcome::More;
        }
        return status == BZ_STREAM_END ? Outcome::End : Outcome::Damaged;
    }

private:
    bz_stream m_stream{};
};

class ZstdCodec final : public Codec {
public:
    explicit ZstdCodec(char /*firstByte*/) : m_context(ZSTD_createDCtx())
    {
        requireMemory(m_context != nullptr);
        ZSTD_DCtx_setParameter(m_context, ZSTD_d_windowLogMax, mostWindowBits);
    }
    ~ZstdCodec() override { ZSTD_freeDCtx(m_context); }

    Outcome unpack(std::string_view& input, std::span<char>& room) override
    {
        ZSTD_inBuffer from{input.data(), input.size(), 0};
        ZSTD_outBuffer to{room.data(), room.size(), 0};
        const std::size_t status = ZSTD_decompressStream(m_context, &to, &from);
        input.remove_prefix(from.pos);
        room = room.subspan(to.pos);
        if (ZSTD_isError(status) == 0) {
            return status == 0 ? Outcome::End : Outcome::More;
        }
        return ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge ? Outcome::WindowTooLarge
                                                                                     : Outcome::Damaged;
    }

private:
    ZSTD_DCtx* m_context;
};

template <class Kind>
std::unique_ptr<Codec> codecFor(char firstByte)
{
    return std::make_unique<Kind>(firstByte);
}

/// pzstd starts its files with a frame that is to be skipped.
bool startsLikeZstd(std::string_view start)
{
    return start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("P*M\x18");
}

/// Its mark is plain text, so that of the first block or of the end must follow.
bool startsLikeBzip2(std::string_view start)
{
    return start.starts_with("BZh") &&
           (start.substr(0, 10).ends_with("1AY&SY") || start.substr(0, 10).ends_with("8P\x90"));
}

constexpr auto compressions = std::to_array<Compression>({
    {"gzip", ".gz", [](std::string_view start) { return start.starts_with("\x1f\x8b"); }, "\x1f", codecFor<ZlibCodec>},
    {"zstd", ".zst", startsLikeZstd, "\x28PQRSTUVWXYZ[\\]^_", codecFor<ZstdCodec>},
    {"xz", ".xz", [](std::string_view start) { return start.starts_with("\3757zXZ"); }, "\375", codecFor<XzCodec>},
    {"bzip2", ".bz2", startsLikeBzip2, "B", codecFor<Bzip2Codec>},
});

const Compression* firstCompressionThat(auto test)
{
    const auto* const found = std::ranges::find_if(compressions, test);
    return found == compressions.end() ? nullptr : found;
}

} // namespace

const Compression& gzipCompression()
{
    return compressions.front();
}

const Compression* compressionOfSignature(std::string_view start)
{
    return firstCompressionThat([start](const Compression& each) { return each.hasSignature(start); });
}

const Compression* compressionOfExtension(std::string_view extension)
{
    return firstCompressionThat([extension](const Compression& each) { return sameName(each.extension, extension); });
}

} // namespace tidemark
