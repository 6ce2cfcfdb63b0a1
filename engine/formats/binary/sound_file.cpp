#include "engine/formats/binary/sound_file.h"

#include "engine/core/input_error.h"

#include <QtEndian>

#include <fmt/format.h>
#include <sndfile.h>

#include <unistd.h>

#include <algorithm>
#include <vector>

namespace tidemark {
namespace {

constexpr std::uint64_t chunkHeadBytes = 8;

/// The file as libsndfile is to see it. A recorder writes the length of the samples when it stops, so in a file that is
/// still growing, or whose recorder has lost power, that length is too small and is replaced.
class SoundBytes {
public:
    SoundBytes(int descriptor, std::uint64_t size) : m_descriptor(descriptor), m_size(size)
    {
        const std::string start = bytesAt(0, 28);
        if (start.starts_with("RIFF")) {
            checkRiff();
        } else if (start.starts_with("FORM") || start.starts_with("RIFX")) {
            m_isCut = qFromBigEndian<quint32>(&start[4]) > size;
        } else if (!start.starts_with("fLaC")) {
            const auto stated = qFromLittleEndian<quint64>(&start[start.starts_with("RF64") ? 20 : 16]);
            m_isCut = stated > size && stated < INT64_MAX;
        }
    }

    bool isCut() const { return m_isCut; }

    SNDFILE* open(SF_INFO& info)
    {
        SF_VIRTUAL_IO calls{
            [](void* self) { return static_cast<sf_count_t>(static_cast<SoundBytes*>(self)->m_size); },
            [](sf_count_t offset, int from, void* self) { return static_cast<SoundBytes*>(self)->seek(offset, from); },
            [](void* to, sf_count_t size, void* self) { return static_cast<SoundBytes*>(self)->read(to, size); },
            nullptr, [](void* self) { return static_cast<SoundBytes*>(self)->m_position; }};
        return sf_open_virtual(&calls, SFM_READ, &info, this);
    }

private:
    /// Zeros stand for bytes past the end.
    std::string bytesAt(std::uint64_t at, std::size_t size) const
    {
        std::string bytes(size, '\0');
        if (pread(m_descriptor, bytes.data(), size, static_cast<off_t>(at)) < 0) {
            throw InputError(std::generic_category().message(errno));
        }
        return bytes;
    }

    bool isChunkAt(std::uint64_t at) const
    {
        const std::string head = bytesAt(at, chunkHeadBytes);
        const bool named = std::all_of(head.begin(), head.begin() + 4, [](char c) { return c >= ' ' && c <= '~'; });
        return (named && at + qFromLittleEndian<quint32>(&head[4]) <= m_size) ||
               (head.starts_with("TAG") && at + 128 == m_size) || head.starts_with("ID3\3") ||
               head.starts_with("ID3\4");
    }

    /// Some recorders fill up the file's last sector.
    bool isPaddingAt(std::uint64_t at) const
    {
        constexpr std::uint64_t largestSector = 1 << 16;
        return m_size - at < largestSector && bytesAt(at, m_size - at).find_first_not_of('\0') == std::string::npos;
    }

    void checkRiff()
    {
        constexpr int mostChunks = 1000;
        std::uint64_t at = 12;
        for (int chunk = 0; chunk < mostChunks && at + chunkHeadBytes <= m_size; ++chunk) {
            const std::string head = bytesAt(at, chunkHeadBytes);
            const std::uint64_t stated = qFromLittleEndian<quint32>(&head[4]);
            at += chunkHeadBytes;
            if (head.starts_with("data")) {
                checkSamples(at, stated);
                return;
            }
            at += stated + stated % 2;
        }
    }

    void checkSamples(std::uint64_t start, std::uint64_t stated)
    {
        // Programs that write to a pipe state a length near 2 or 4 GiB.
        constexpr std::uint64_t twoGiB = std::uint64_t{1} << 31;
        const bool isPlaceholder = (stated + 0x10000) % twoGiB <= 0x10000 && stated > 0;
        const std::uint64_t end = start + stated;
        m_isCut = end > m_size && !isPlaceholder;
        if (end + 1 >= m_size || isChunkAt(end) || isChunkAt(end + stated % 2) || (stated > 0 && isPaddingAt(end))) {
            return;
        }
        if (m_size - start > UINT32_MAX) {
            throw InputError(
                "the WAV file is longer than its header can say; convert it: sox --ignore-length FILE out.w64");
        }
        m_lengthAt = static_cast<sf_count_t>(start - 4);
    }

    sf_count_t seek(sf_count_t offset, int from)
    {
        const auto origin = from == SEEK_END ? m_size : static_cast<std::uint64_t>(from == SEEK_CUR ? m_position : 0);
        return m_position =
                   std::max<sf_count_t>(static_cast<sf_count_t>(origin + static_cast<std::uint64_t>(offset)), 0);
    }

    sf_count_t read(void* to, sf_count_t size)
    {
        const sf_count_t got =
            std::max<ssize_t>(pread(m_descriptor, to, static_cast<std::size_t>(size), m_position), 0);
        for (sf_count_t byte = 0; m_lengthAt > 0 && byte < 4; ++byte) {
            if (const sf_count_t at = m_lengthAt + byte - m_position; at >= 0 && at < got) {
                static_cast<char*>(to)[at] = static_cast<char>((m_size - m_lengthAt - 4) >> (8 * byte));
            }
        }
        m_position += got;
        return got;
    }

    int m_descriptor;
    std::uint64_t m_size;
    sf_count_t m_position = 0;
    /// Where the length that is replaced lies, or 0.
    sf_count_t m_lengthAt = 0;
    bool m_isCut = false;
};

std::string_view storedTypeOf(int format)
{
    switch (format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_PCM_S8:
        return "i8";
    case SF_FORMAT_PCM_U8:
        return "u8";
    case SF_FORMAT_PCM_16:
        return "i16";
    case SF_FORMAT_PCM_32:
        return "i32";
    case SF_FORMAT_FLOAT:
        return "f32";
    case SF_FORMAT_DOUBLE:
        return "f64";
    default:
        return {};
    }
}

sf_count_t readFrames(SNDFILE* file, float* to, sf_count_t frames)
{
    return sf_readf_float(file, to, frames);
}

sf_count_t readFrames(SNDFILE* file, double* to, sf_count_t frames)
{
    return sf_readf_double(file, to, frames);
}

} // namespace

bool startsLikeSound(std::string_view start)
{
    using namespace std::string_view_literals;
    const std::string_view kind = start.substr(std::min<std::size_t>(start.size(), 8));
    const bool isRiff = start.starts_with("RIFF") || start.starts_with("RIFX") || start.starts_with("RF64");
    return (isRiff && kind.starts_with("WAVE")) || start.starts_with("riff\x2e\x91\xcf\x11") ||
           (start.starts_with("FORM") && kind.starts_with("AIF")) || start.starts_with("fLaC\0"sv) ||
           start.starts_with("fLaC\x80");
}

struct SoundFile::Handle {
    SoundBytes bytes;
    std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file{nullptr, sf_close};
    sf_count_t nextFrame = 0;
};

SoundFile::SoundFile(int descriptor, std::uint64_t bytes)
    : m_handle(std::make_unique<Handle>(SoundBytes(descriptor, bytes)))
{
    SF_INFO info{};
    m_handle->file.reset(m_handle->bytes.open(info));
    SNDFILE* const file = m_handle->file.get();
    if (file == nullptr) {
        throw NotData(
            fmt::format("the WAV, AIFF or FLAC file is damaged or cut short in its header ({})", sf_strerror(nullptr)));
    }
    if (info.frames <= 0 || info.frames > INT64_MAX / 8 / info.channels) {
        throw NotData("its header states no samples; if it has some, convert it: sox --ignore-length FILE out.wav");
    }
    sf_command(file, SFC_SET_NORM_FLOAT, nullptr, SF_FALSE);
    sf_command(file, SFC_SET_NORM_DOUBLE, nullptr, SF_FALSE);
    const int container = info.format & SF_FORMAT_TYPEMASK;
    const std::string_view stored = storedTypeOf(info.format);
    m_description = {.format = container == SF_FORMAT_FLAC ? "FLAC" : (container == SF_FORMAT_AIFF ? "AIFF" : "WAV"),
                     .storedType = stored,
                     .type = stored == "i32" || stored == "f64" ? "f64" : "f32",
                     .channels = static_cast<std::uint64_t>(info.channels),
                     .rate = static_cast<double>(info.samplerate),
                     .values = static_cast<std::uint64_t>(info.frames * info.channels),
                     .isCut = m_handle->bytes.isCut()};
}

SoundFile::~SoundFile() = default;

template <class Number>
std::size_t SoundFile::readAs(std::uint64_t at, std::span<char> bytes)
{
    const std::uint64_t frameBytes = m_description.channels * sizeof(Number);
    const auto first = static_cast<sf_count_t>(at / frameBytes);
    if (first != m_handle->nextFrame && sf_seek(m_handle->file.get(), first, SEEK_SET) != first) {
        throw InputError("its samples are coded in a way that cannot be sought in; convert it: sox FILE -b 16 out.wav");
    }
    const std::size_t frames = (bytes.size() + frameBytes - 1) / frameBytes;
    std::vector<Number> values(frames * m_description.channels);
    const sf_count_t got = readFrames(m_handle->file.get(), values.data(), static_cast<sf_count_t>(frames));
    m_handle->nextFrame = first + got;
    if (m_description.storedType == "u8") { // The library moves these to lie around 0.
        std::ranges::for_each(values, [](Number& value) { value += 128; });
    }
    const std::size_t size = std::min<std::size_t>(bytes.size(), static_cast<std::size_t>(got) * frameBytes);
    std::copy_n(reinterpret_cast<const char*>(values.data()), size, bytes.data());
    return size;
}

std::size_t SoundFile::read(std::uint64_t at, std::span<char> bytes)
{
    return m_description.type == "f32" ? readAs<float>(at, bytes) : readAs<double>(at, bytes);
}

} // namespace tidemark
