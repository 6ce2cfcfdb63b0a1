#include "engine/sources/files/raw_layout.h"

#include "engine/core/batch.h"
#include "engine/core/input_error.h"
#include "engine/formats/signatures.h"
#include "engine/sources/files/npy_arrays.h"

#include <fmt/format.h>

#include <bit>

namespace tidemark {

void refuseKnownHeader(std::string_view start)
{
    if (const NamedFormat* const named = binaryFormatNamedBy(start)) {
        throw NotData(named->refusal() + "; if it is bare numbers after all, --offset says where they start");
    }
}

RawLayout::RawLayout(RawBytes& bytes, const ColumnChoice& choice)
{
    const RawFormat& raw = choice.raw;
    if (!choice.values.empty() || !choice.station.empty() || !choice.time.empty() || !choice.where.empty()) {
        throw ColumnError("bare numbers have no columns for --value, --station, --time or --where", {});
    }
    length = raw.length.value_or(length);
    channels = raw.channels.value_or(1);
    samplesInBlock = length;
    rate = raw.rate;
    const std::optional<std::uint64_t> size = bytes.size();
    std::string start(size ? NpyHeader::mostBytes : 0, '\0');
    start.resize(bytes.read(0, start, [] { return false; }));
    if (size == 0U) {
        throw NotData("it is empty");
    }
    if (start.starts_with(npyStart) && !raw.offsetBytes) {
        readNpy(bytes, choice);
    } else if (startsLikeSound(start) && !raw.offsetBytes) {
        readSound(bytes.decodeSound(), raw);
    } else if (raw.type.empty()) {
        throw InputError("a .npy or sound file says where its numbers start; --offset needs --raw");
    } else {
        if (!raw.offsetBytes) {
            refuseKnownHeader(start);
        }
        type = &sampleTypeNamed(raw.type);
        bigEndian = raw.bigEndian;
        offsetBytes = raw.offsetBytes.value_or(0);
        if (size && (offsetBytes >= *size || *size - offsetBytes < type->bytes)) {
            throw InputError(fmt::format("it has {} bytes, and so no whole value from byte {} on", *size, offsetBytes));
        }
        count = size ? std::optional((*size - offsetBytes) / type->bytes) : std::nullopt;
        spareBytes = size && !raw.count ? (*size - offsetBytes) % type->bytes : 0;
    }
    if (count && raw.count > count) {
        throw InputError(fmt::format("--count is {}, and it has only {} values", *raw.count, *count));
    }
    count = raw.count ? raw.count : count;
    constexpr std::uint64_t mostInBlock = std::uint64_t{16} * maxUpdateReadings;
    if (length > maxUpdateReadings || channels > maxStations || blockValues() > mostInBlock) {
        throw InputError(fmt::format(
            "{} channels of {} values an update are past the limits: {} values an update, and {} in all channels",
            channels, length, maxUpdateReadings, mostInBlock));
    }
}

void RawLayout::readNpy(RawBytes& bytes, const ColumnChoice& choice)
{
    const RawFormat& raw = choice.raw;
    const NpyArrays arrays(bytes);
    const NpyHeader& header = arrays.header;
    spareBytes = raw.count ? 0 : arrays.spareBytes;
    format = "NumPy";
    type = header.type;
    bigEndian = header.bigEndian;
    offsetBytes = header.bytes;
    if ((!raw.type.empty() && raw.type != type->name) || (raw.bigEndian && !bigEndian)) {
        throw InputError(fmt::format(
            "it is a .npy file, which names its own type ({}); leave --raw and --big-endian out", type->name));
    }
    const std::uint64_t rows = header.shape.front();
    const std::uint64_t columns = header.shape.size() == 2 ? header.shape.back() : 1;
    if (rows == 0 || columns == 0) {
        throw NotData("its array is empty");
    }
    count = rows * columns;
    if (header.shape.size() == 1) {
        return;
    }
    if (header.columnsFirst) {
        storedRows = rows;
        storedColumns = columns;
    }
    if (choice.wide || raw.channels) {
        if (raw.channels.value_or(columns) != columns) {
            throw InputError(fmt::format("--channels is {}, and its array has {} columns", *raw.channels, columns));
        }
        channels = columns;
        samplesInBlock = length = raw.length.value_or(1);
    } else if (raw.length.value_or(columns) % columns != 0) {
        throw InputError(fmt::format("--length must be whole rows of its array, which have {} values", columns));
    } else {
        length = raw.length.value_or(columns);
        samplesInBlock = length / columns;
    }
}

void RawLayout::readSound(const SoundFile::Description& sound, const RawFormat& raw)
{
    if ((!raw.type.empty() && raw.type != sound.storedType) || raw.bigEndian) {
        throw InputError(
            fmt::format("it is a {} file, which names its own type; leave --raw and --big-endian out", sound.format));
    }
    if (raw.channels.value_or(sound.channels) != sound.channels) {
        throw InputError(
            fmt::format("--channels is {}, and the {} file has {}", channels, sound.format, sound.channels));
    }
    format = sound.format;
    type = &sampleTypeNamed(sound.type);
    bigEndian = std::endian::native == std::endian::big;
    channels = sound.channels;
    count = sound.values;
    rate = raw.rate.value_or(sound.rate);
    isCut = sound.isCut;
    details = fmt::format("{} Hz", *rate);
}

std::string RawLayout::description() const
{
    return fmt::format("{}{}, {} values an update{}", details.empty() ? type->name : details,
                       bigEndian ? ", big-endian" : "", length,
                       channels > 1 ? fmt::format(", {} channels", channels) : "");
}

} // namespace tidemark
