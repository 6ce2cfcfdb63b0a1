#include "engine/formats/wire/frame_reader.h"

#include "engine/core/batch.h"
#include "engine/core/input_error.h"
#include "engine/formats/name_check.h"
#include "engine/formats/wire/frame.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace tidemark {
namespace {

std::optional<std::string> faultOf(const FrameHeader& header)
{
    if (header.version != frameVersion) {
        return fmt::format("the frame is of version {}, and this Tidemark reads {}", +header.version, frameVersion);
    }
    if (header.flags > (FrameHeader::noTime | FrameHeader::hasChecksum | FrameHeader::hasFloat64)) {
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

} // namespace

FrameReader::FrameReader(std::string inputName, RowSink& sink) : m_inputName(std::move(inputName)), m_sink(sink)
{
    m_layout.format = "Binary frames";
    m_layout.values = {"values"};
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
        FrameHeader header;
        std::memcpy(&header, bytes.data(), sizeof header);
        std::optional<std::string> fault = faultOf(header);
        if (!fault) {
            m_needed = header.frameBytes();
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
            deliver(header, bytes.substr(0, m_needed), inCallersBytes);
        }
        bytes.remove_prefix(fault ? 1 : m_needed);
    }
}

void FrameReader::deliver(const FrameHeader& header, std::string_view frame, bool inCallersBytes)
{
    m_searching = false;
    ++m_number;
    if ((header.flags & FrameHeader::hasChecksum) != 0) {
        std::uint32_t checksum = 0;
        std::memcpy(&checksum, &frame[header.readingsEnd()], sizeof checksum);
        if (checksum != frameChecksum(frame.substr(0, header.readingsEnd()))) {
            m_sink.badRow(m_number, "the frame's checksum is wrong");
            return;
        }
    }
    const char* const payload = &frame[header.readingsOffset()];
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
    const bool named = header.nameBytes > 0;
    const bool timed = (header.flags & FrameHeader::noTime) == 0;
    try {
        m_sink.row({.station = named ? frame.substr(sizeof header, header.nameBytes) : m_inputName,
                    .time = timed ? std::optional(Time(Duration(+header.nanoseconds))) : std::nullopt,
                    .readings = asTheyLie ? Readings(payload, header.count, width) : m_copy.view(),
                    .named = named,
                    .inPlace = inCallersBytes && asTheyLie,
                    .raw = true});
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
