#include "engine/formats/wire/frame.h"

#include <zlib.h>

#include <bit>

namespace tidemark {

static_assert(std::endian::native == std::endian::little && sizeof(FrameHeader) == 20);
static_assert(sizeof(FrameLabelBytes) == 8 && sizeof(Location) == 8);

std::uint32_t frameChecksum(std::string_view bytes)
{
    return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

void appendFrame(std::string& out, std::string_view station, std::optional<Time> time, Readings readings,
                 bool withChecksum, const UpdateLabels& labels)
{
    const auto bytesOf = [](std::string_view text) { return static_cast<std::uint16_t>(text.size()); };
    FrameShape shape{{}, {bytesOf(labels.variable), bytesOf(labels.unit), bytesOf(labels.group)}};
    FrameHeader& header = shape.header;
    const bool labelled = shape.textBytes() > 0;
    frameStart.copy(header.start, sizeof header.start);
    header.flags = (time ? 0 : FrameHeader::noTime) | (withChecksum ? FrameHeader::hasChecksum : 0) |
                   (readings.isWide() ? FrameHeader::hasFloat64 : 0) | (labelled ? FrameHeader::hasLabels : 0) |
                   (labels.location ? FrameHeader::hasPosition : 0);
    header.nameBytes = bytesOf(station);
    header.count = static_cast<std::uint32_t>(readings.size());
    header.nanoseconds = time.value_or(Time()).time_since_epoch().count();

    const std::size_t start = out.size();
    out.append(reinterpret_cast<const char*>(&header), sizeof header);
    if (labelled) {
        out.append(reinterpret_cast<const char*>(&shape.labels), sizeof shape.labels);
    }
    if (labels.location) {
        out.append(reinterpret_cast<const char*>(&*labels.location), sizeof(Location));
    }
    out.append(station);
    if (labelled) {
        out.append(labels.variable).append(labels.unit).append(labels.group);
    }
    out.resize(start + shape.readingsOffset());
    out.append(readings.bytes().data(), readings.bytes().size());
    if (withChecksum) {
        const std::uint32_t checksum = frameChecksum(std::string_view(out).substr(start));
        out.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
    }
    out += frameEnd;
}

std::size_t partialFrameStart(std::string_view bytes)
{
    std::size_t length = frameStart.size() - 1;
    while (length > 0 && !bytes.ends_with(frameStart.substr(0, length))) {
        --length;
    }
    return length;
}

} // namespace tidemark
