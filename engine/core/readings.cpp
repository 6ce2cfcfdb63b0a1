#include "engine/core/readings.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tidemark {

// SHIM
const float* Readings::data() const
{
    if (!isWide()) {
        return as<float>().data();
    }
    thread_local std::vector<float> rounded;
    rounded.resize(m_size);
    copyTo(std::span(rounded));
    return rounded.data();
}

std::vector<double> Readings::values() const
{
    std::vector<double> values(m_size);
    copyTo(std::span(values));
    return values;
}

bool Readings::fitFloats() const
{
    return !isWide() || std::ranges::all_of(as<double>(), fitsFloat);
}

bool Readings::anyFinite() const
{
    return visit(
        [](auto all) { return std::ranges::any_of(all, [](auto reading) { return std::isfinite(reading); }); });
}

void Readings::copyTo(std::span<float> room) const
{
    if (isWide()) {
        std::ranges::transform(as<double>(), room.begin(), narrowed);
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
    if (m_width == other.m_width) {
        return visit(
            [&]<class Number>(std::span<const Number> all) { return std::ranges::equal(all, other.as<Number>()); });
    }
    return values() == other.values();
}

void ReadingBuffer::assign(Readings readings)
{
    clear();
    append(readings);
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
    if (isWide() && view().fitFloats()) {
        m_narrow.resize(m_wide.size());
        view().copyTo(std::span(m_narrow));
        m_wide.clear();
        m_width = Width::Narrow;
    }
}

} // namespace tidemark
