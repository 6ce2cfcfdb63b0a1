#include "engine/formats/wire/frame_reader.h"

#include "engine/core/batch.h"
#include "engine/core/input_error.h"
#include "engine/formats/name_check.h"
#include "engine/formats/wire/frame.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace tidemark {
namespace {

std::optional<std::string> faultOf(const FrameHeader& header)
{
    if (header.version != frameVersion) {
        return fmt::format("the frame is of version {}, and this Tidemark reads {}", +header.version, frameVersion);
    }
    if (header.flags > FrameHeader::allFlags) {
        return fmt::format("the frame has the unknown flags {:#x}", +header.flags);
    }
    if (header.nameBytes > maxNameBytes) {
        return fmt::format("the frame's station name has {} bytes; the limit is {}", +header.nameBytes, maxNameBytes);
    }
    if (header.count > maxUpdateReadings) {
        return fmt::format("the frame has {} readings; the limit is {}", +header.count, maxUpdateReadings);
    }
    return std::nullopt;
}

std::optional<std::string> faultOf(const FrameLabelBytes& labels)
{
    if (const std::size_t longest = std::max({labels.variable, labels.unit, labels.group}); longest > maxNameBytes) {
        return fmt::format("the frame's variable, unit or group has {} bytes; the limit is {}", longest, maxNameBytes);
    }
    return labels.reserved == 0 ? std::nullopt : std::optional<std::string>("the frame has an unknown label");
}

UpdateLabels labelsOf(const FrameShape& shape, std::string_view frame)
{
    const FrameLabelBytes& bytes = shape.labels;
    const std::string_view texts = frame.substr(shape.header.nameOffset() + shape.header.nameBytes);
    UpdateLabels labels{texts.substr(0, bytes.variable), texts.substr(bytes.variable, bytes.unit),
                        texts.substr(bytes.variable + bytes.unit, bytes.group)};
    if (shape.header.has(FrameHeader::hasPosition)) {
        std::array<float, 2> degrees{};
        std::memcpy(degrees.data(), &frame[shape.header.positionOffset()], sizeof degrees);
        const StatedLocation stated = StatedLocation::of(degrees[0], degrees[1]);
        labels.location = stated.place;
        labels.hasImpossibleLocation = stated.isImpossible;
    }
    return labels;
}

} // namespace

FrameReader::FrameReader(std::string inputName, RowSink& sink, const ColumnChoice& choice, Medium medium)
    : m_inputName(std::move(inputName)), m_sink(sink), m_variables(choice, medium)
{
}

void FrameReader::feed(std::string_view bytes)
{
    while (!m_held.empty() && !bytes.empty()) {
        const std::string_view taken = bytes.substr(0, m_needed - (m_held.size() - m_heldDone));
        m_held += taken;
        bytes.remove_prefix(taken.size());
        readHeld();
    }
    if (m_held.empty()) {
        m_held = readWhole(bytes, true);
    }
}

void FrameReader::readHeld()
{
    m_heldDone = m_held.size() - readWhole(std::string_view(m_held).substr(m_heldDone), false).size();
    if (m_heldDone > m_held.size() / 2) {
        m_held.erase(0, std::exchange(m_heldDone, 0));
    }
    constexpr std::size_t worthKeeping = std::size_t{64} << 10;
    if (m_held.empty() && heldBytes() > worthKeeping) {
        m_held.shrink_to_fit();
        m_copy = {};
    }
}

void FrameReader::finish()
{
    // The bytes that a truncated frame claims as its readings may contain complete frames.
    while (!m_held.empty()) {
        if (!m_searching || m_held.size() - m_heldDone >= frameStart.size()) {
            refuse("the frame is cut short");
        }
        ++m_heldDone;
        readHeld();
    }
    m_searching = false;
    m_number = 0;
    m_variables.finish();
}

void FrameReader::spoil(std::string_view cause)
{
    if (!m_searching || m_held.size() - m_heldDone >= frameStart.size()) {
        refuse(cause);
    }
    m_held.clear();
    m_heldDone = 0;
}

std::string_view FrameReader::readWhole(std::string_view bytes, bool inCallersBytes)
{
    FrameShape shape;
    while (true) {
        m_needed = sizeof(FrameHeader);
        if (!bytes.starts_with(frameStart)) {
            const std::size_t start = std::min(bytes.find(frameStart), bytes.size() - partialFrameStart(bytes));
            if (start > 0 && !m_searching) {
                refuse("these bytes do not start a frame");
            }
            bytes.remove_prefix(start);
        }
        if (bytes.size() < m_needed) {
            return bytes;
        }
        std::memcpy(&shape.header, bytes.data(), sizeof shape.header);
        shape.labels = {};
        std::optional<std::string> fault = faultOf(shape.header);
        if (!fault && shape.header.has(FrameHeader::hasLabels)) {
            m_needed = shape.header.positionOffset();
            if (bytes.size() < m_needed) {
                return bytes;
            }
            std::memcpy(&shape.labels, &bytes[sizeof shape.header], sizeof shape.labels);
            fault = faultOf(shape.labels);
        }
        if (!fault) {
            m_needed = shape.frameBytes();
            if (bytes.size() < m_needed) {
                return bytes;
            }
            if (!bytes.substr(0, m_needed).ends_with(frameEnd)) {
                fault = "the frame does not end where its header says; bytes were lost, or its count is wrong";
            }
        }
        if (fault) {
            refuse(*fault);
        } else {
            deliver(shape, bytes.substr(0, m_needed), inCallersBytes);
        }
        bytes.remove_prefix(fault ? 1 : m_needed);
    }
}

void FrameReader::deliver(const FrameShape& shape, std::string_view frame, bool inCallersBytes)
{
    const FrameHeader& header = shape.header;
    m_searching = false;
    ++m_number;
    if (header.has(FrameHeader::hasChecksum)) {
        std::uint32_t checksum = 0;
        std::memcpy(&checksum, &frame[shape.readingsEnd()], sizeof checksum);
        if (checksum != frameChecksum(frame.substr(0, shape.readingsEnd()))) {
            m_sink.badRow(m_number, "the frame's checksum is wrong");
            return;
        }
    }
    const char* const payload = &frame[shape.readingsOffset()];
    const Width width = header.width();
    const auto address = reinterpret_cast<std::uintptr_t>(payload);
    const bool asTheyLie = width == Width::Narrow
                               ? address % alignof(float) == 0
                               : address % alignof(double) == 0 && !Readings(payload, header.count, width).fitFloats();
    if (!asTheyLie) {
        const std::span<char> room = m_copy.resize(header.count, width).bytes();
        std::copy_n(payload, room.size(), room.data());
        m_copy.narrowIfTheyFit();
    }
    m_row.named = header.nameBytes > 0;
    m_row.station = m_row.named ? frame.substr(header.nameOffset(), header.nameBytes) : m_inputName;
    m_row.time = header.has(FrameHeader::noTime) ? std::nullopt : std::optional(Time(Duration(+header.nanoseconds)));
    m_row.readings = asTheyLie ? Readings(payload, header.count, width) : m_copy.view();
    m_row.inPlace = inCallersBytes && asTheyLie;
    try {
        if (!header.has(FrameHeader::hasLabels | FrameHeader::hasPosition) && m_variables.passesPlainFrames()) {
            m_sink.row(m_row);
        } else if (Row labelled = m_row; m_variables.label(labelled, labelsOf(shape, frame))) {
            m_sink.row(labelled);
        }
    } catch (const BadRow& bad) {
        m_sink.badRow(m_number, bad.what());
    }
}

void FrameReader::refuse(std::string_view cause)
{
    m_searching = true;
    m_sink.badRow(++m_number, cause);
}

} // namespace tidemark
