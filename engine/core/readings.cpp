#include "engine/core/readings.h"

#include <algorithm>
#include <cmath>

namespace tidemark {

std::vector<double> Readings::values() const
{
    std::vector<double> values(size());
    copyTo(std::span(values));
    return values;
}

bool Readings::fitFloats() const
{
    return !isWide() || tidemark::fitFloats(as<double>());
}

bool Readings::anyFinite() const
{
    return visit(
        [](auto all) { return std::ranges::any_of(all, [](auto reading) { return std::isfinite(reading); }); });
}

void Readings::copyTo(std::span<float> room) const
{
    if (isWide()) {
        narrow(as<double>(), room);
    } else {
        std::ranges::copy(as<float>(), room.begin());
    }
}

void Readings::copyTo(std::span<double> room) const
{
    if (isWide()) {
        std::ranges::copy(as<double>(), room.begin());
    } else {
        widen(as<float>(), room);
    }
}

bool Readings::operator==(const Readings& other) const
{
    if (width() == other.width()) {
        return visit(
            [&]<class Number>(std::span<const Number> all) { return std::ranges::equal(all, other.as<Number>()); });
    }
    return values() == other.values();
}

void ReadingBuffer::assign(Readings readings)
{
    m_width = readings.width();
    if (isWide()) {
        m_wide.assign(readings.as<double>().begin(), readings.as<double>().end());
        m_narrow.clear();
    } else {
        m_narrow.assign(readings.as<float>().begin(), readings.as<float>().end());
        m_wide.clear();
    }
}

void ReadingBuffer::add(double reading)
{
    // Nearly every reading that fits is the text of its nearest float, which is quicker to test.
    if (const auto nearest = static_cast<float>(reading); !isWide() && widened(nearest) == reading) [[likely]] {
        m_narrow.push_back(nearest);
    } else if (!isWide() && fitsFloat(reading)) {
        m_narrow.push_back(narrowed(reading));
    } else {
        widen();
        m_wide.push_back(reading);
    }
}

void ReadingBuffer::addPart(std::span<const double> readings)
{
    constexpr std::size_t fewestWorthIt = 8;
    if (!isWide() && readings.size() >= fewestWorthIt) {
        std::array<float, testedAtOnce> room;
        std::array<double, testedAtOnce> back;
        const std::span<float> nearest = std::span(room).first(readings.size());
        std::ranges::transform(readings, nearest.begin(), [](double reading) { return static_cast<float>(reading); });
        tidemark::widen(nearest, back);
        if (std::ranges::equal(readings, std::span(back).first(readings.size()))) {
            m_narrow.insert(m_narrow.end(), nearest.begin(), nearest.end());
            return;
        }
    }
    for (const double reading : readings) {
        add(reading);
    }
}

void ReadingBuffer::append(Readings readings)
{
    if (!isWide() && !readings.isWide()) {
        m_narrow.insert(m_narrow.end(), readings.as<float>().begin(), readings.as<float>().end());
        return;
    }
    widen();
    m_wide.resize(m_wide.size() + readings.size());
    readings.copyTo(std::span(m_wide).last(readings.size()));
}

void ReadingBuffer::addFinite(Readings readings)
{
    const auto isFinite = [](float reading) { return std::isfinite(reading); };
    if (!readings.isWide() && readings.size() > 1 && std::ranges::all_of(readings.as<float>(), isFinite)) {
        append(readings);
        return;
    }
    readings.visit([this](auto all) {
        for (const auto reading : all) {
            if (std::isfinite(reading)) {
                add(reading);
            }
        }
    });
}

void ReadingBuffer::keepFinite()
{
    const auto isMissing = [](auto reading) { return !std::isfinite(reading); };
    isWide() ? std::erase_if(m_wide, isMissing) : std::erase_if(m_narrow, isMissing);
}

void ReadingBuffer::keepLast(std::size_t count)
{
    const auto kept = static_cast<std::ptrdiff_t>(std::min(count, size()));
    if (isWide()) {
        m_wide.erase(m_wide.begin(), m_wide.end() - kept);
    } else {
        m_narrow.erase(m_narrow.begin(), m_narrow.end() - kept);
    }
}

void ReadingBuffer::widen()
{
    if (!isWide()) {
        m_wide.resize(m_narrow.size());
        tidemark::widen(m_narrow, m_wide);
        m_narrow.clear();
        m_width = Width::Wide;
    }
}

void ReadingBuffer::narrowIfTheyFit()
{
    conformTo(Precision::Auto);
}

void ReadingBuffer::conformTo(Precision precision)
{
    if (precision == Precision::Double) {
        widen();
    } else if (isWide() && (precision == Precision::Single || view().fitFloats())) {
        m_narrow.resize(m_wide.size());
        view().copyTo(std::span(m_narrow));
        m_wide.clear();
        m_width = Width::Narrow;
    }
}

} // namespace tidemark
