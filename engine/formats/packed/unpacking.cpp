#include "engine/formats/packed/unpacking.h"

#include "engine/formats/packed/decompressor.h"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

namespace tidemark {
namespace {

/// Logs shrink 5 to 100 times. One line that is repeated without end shrinks 300 times or more.
constexpr std::uint64_t mostUnpackRatio = 250;
constexpr std::uint64_t freelyUnpackedMiB = 256;

class UnpackedBytes final : public ByteSource {
public:
    /// The limit may be null. The path is empty unless the bytes are those of a file that can be read again.
    UnpackedBytes(std::unique_ptr<ByteSource> packed, const Compression& compression,
                  std::shared_ptr<UnpackLimit> limit, std::string path)
        : m_packed(std::move(packed)), m_compression(compression), m_decompressor(compression),
          m_limit(std::move(limit)), m_path(std::move(path))
    {
    }

    bool isCut() const override { return !m_decompressor.isWhole(); }
    bool hasTrailingBytes() const override { return m_decompressor.state() == State::Trailing; }

private:
    using State = Decompressor::State;

    std::size_t fill(std::span<char> room) override
    {
        while (true) {
            const std::size_t size = m_decompressor.unpack(m_input, room);
            checkState();
            if (size > 0 || hasTrailingBytes()) {
                count(size);
                return size;
            }
            m_input = m_packed->next();
            m_fetched += m_input.size();
            if (m_input.empty()) {
                return 0;
            }
        }
    }

    double shareFilled() const override
    {
        return m_packed->share() * static_cast<double>(consumed()) / static_cast<double>(m_fetched + 1);
    }

    std::uint64_t consumed() const { return m_fetched - m_input.size(); }

    void checkState() const
    {
        if (m_decompressor.isDamaged()) { // After a failed checksum no line of the file can be trusted.
            throw InputError("the compressed file is damaged");
        }
        if (m_decompressor.state() == State::WindowTooLarge) {
            throw InputError(fmt::format(
                "unpacking it needs a window beyond the limit of {} MiB; unpack it with {} -d{}",
                (1U << mostWindowBits) >> 20, m_compression.name, m_compression.name == "zstd" ? " --long=31" : ""));
        }
    }

    void count(std::size_t size)
    {
        m_unpacked += size;
        UnpackLimit(consumed()).expect(m_unpacked);
        if (m_limit) {
            m_limit->count(size);
        }
        if (m_watch.seesBomb(consumed(), m_unpacked)) {
            lookAhead();
        }
    }

    /// See UnpackLimit::setLookAhead().
    void lookAhead()
    {
        if (m_limit) {
            m_limit->lookAhead();
        } else if (!m_path.empty()) {
            UnpackedBytes(openFileBytes(std::exchange(m_path, {})), m_compression, nullptr, {}).skipRest();
        }
    }

    std::unique_ptr<ByteSource> m_packed;
    const Compression& m_compression;
    Decompressor m_decompressor;
    std::shared_ptr<UnpackLimit> m_limit;
    std::string m_path;
    /// What is left of the last piece of the packed bytes.
    std::string_view m_input;
    std::uint64_t m_fetched = 0;
    std::uint64_t m_unpacked = 0;
    BombWatch m_watch;
};

std::unique_ptr<ByteSource> unpackIfCompressed(std::unique_ptr<ByteSource> bytes, std::shared_ptr<UnpackLimit> limit,
                                               std::string path)
{
    if (const Compression* const compression = compressionOfSignature(bytes->start())) {
        return std::make_unique<UnpackedBytes>(std::move(bytes), *compression, std::move(limit), std::move(path));
    }
    return bytes;
}

} // namespace

void UnpackLimit::expect(std::uint64_t unpackedBytes) const
{
    if (unpackedBytes > (freelyUnpackedMiB << 20) + mostUnpackRatio * m_packed - m_unpacked) {
        throw UnpacksTooFar(fmt::format("it unpacks beyond the limit of {} MiB plus {} times its packed size; if you "
                                        "trust it, unpack it first",
                                        freelyUnpackedMiB, mostUnpackRatio));
    }
}

void UnpackLimit::count(std::uint64_t unpackedBytes)
{
    expect(unpackedBytes);
    m_unpacked += unpackedBytes;
}

bool BombWatch::seesBomb(std::uint64_t packedBytes, std::uint64_t unpackedBytes)
{
    constexpr std::uint64_t enoughToJudge = std::uint64_t{1} << 20;
    if (unpackedBytes - m_unpacked <= enoughToJudge) {
        return false;
    }
    return unpackedBytes - std::exchange(m_unpacked, unpackedBytes) >
           mostUnpackRatio * (packedBytes - std::exchange(m_packed, packedBytes));
}

void UnpackLimit::lookAhead()
{
    if (m_unpackAll) {
        std::exchange(m_unpackAll, nullptr)();
    }
}

std::unique_ptr<ByteSource> unpacked(std::unique_ptr<ByteSource> bytes, std::shared_ptr<UnpackLimit> limit)
{
    return unpackIfCompressed(std::move(bytes), std::move(limit), {});
}

std::unique_ptr<ByteSource> openUnpacked(const std::string& path)
{
    std::error_code missing;
    return unpackIfCompressed(openFileBytes(path), nullptr,
                              std::filesystem::is_regular_file(path, missing) ? path : "");
}

} // namespace tidemark
