#pragma once

#include "engine/core/precision.h"

#include <array>
#include <cstddef>
#include <ranges>
#include <span>
#include <type_traits>
#include <vector>

namespace tidemark {

template <class Number>
inline constexpr Width widthOf = std::is_same_v<std::remove_const_t<Number>, double> ? Width::Wide : Width::Narrow;

constexpr std::size_t bytesPerReading(Width width)
{
    return width == Width::Wide ? sizeof(double) : sizeof(float);
}

/// A count of readings and their width in one word. A view of readings is then passed in two registers; a longer one
/// goes through memory, where copying it stalls the processor.
class SizeAndWidth {
public:
    SizeAndWidth() = default;
    SizeAndWidth(std::size_t size, Width width) : m_bits(size << 1 | (width == Width::Wide ? 1U : 0U)) {}

    std::size_t size() const { return m_bits >> 1; }
    Width width() const { return (m_bits & 1) != 0 ? Width::Wide : Width::Narrow; }

private:
    std::size_t m_bits = 0;
};

/// A view of readings that are all float32 or all float64. Code that goes over many of them takes their span through
/// visit(), since value() widens each.
class Readings {
public:
    Readings() = default;
    template <class Range>
        requires std::is_convertible_v<const Range&, std::span<const float>>
    Readings(const Range& narrow) : Readings(std::ranges::data(narrow), std::ranges::size(narrow), Width::Narrow)
    {
    }
    template <class Range>
        requires std::is_convertible_v<const Range&, std::span<const double>>
    Readings(const Range& wide) : Readings(std::ranges::data(wide), std::ranges::size(wide), Width::Wide)
    {
    }
    /// The address must be aligned for the width.
    Readings(const void* first, std::size_t count, Width width) : m_data(first), m_extent(count, width) {}

    std::size_t size() const { return m_extent.size(); }
    bool empty() const { return m_extent.size() == 0; }
    Width width() const { return m_extent.width(); }
    bool isWide() const { return m_extent.width() == Width::Wide; }

    /// The number must be of the readings' width.
    template <class Number>
    std::span<const Number> as() const
    {
        return {static_cast<const Number*>(m_data), m_extent.size()};
    }
    /// Calls the function with a span of floats or of doubles.
    template <class Function>
    decltype(auto) visit(Function&& function) const
    {
        return isWide() ? function(as<double>()) : function(as<float>());
    }
    std::span<const char> bytes() const
    {
        return {static_cast<const char*>(m_data), m_extent.size() * bytesPerReading(m_extent.width())};
    }

    /// The same number, whatever the width.
    double value(std::size_t i) const { return isWide() ? as<double>()[i] : widened(as<float>()[i]); }
    std::vector<double> values() const;

    Readings subspan(std::size_t first, std::size_t count) const
    {
        return {static_cast<const char*>(m_data) + first * bytesPerReading(m_extent.width()), count, m_extent.width()};
    }

    /// Whether they are narrow, or narrowing them would lose nothing.
    bool fitFloats() const;
    bool anyFinite() const;
    /// The room must be as long as the readings. Floats are the nearest ones.
    void copyTo(std::span<float> room) const;
    void copyTo(std::span<double> room) const;

    /// Compares the values, whatever the widths.
    bool operator==(const Readings& other) const;

private:
    const void* m_data = nullptr;
    SizeAndWidth m_extent;
};

/// Room for readings of one width, which can be written to.
class ReadingRoom {
public:
    ReadingRoom() = default;
    ReadingRoom(std::span<float> narrow) : ReadingRoom(narrow.data(), narrow.size(), Width::Narrow) {}
    ReadingRoom(std::span<double> wide) : ReadingRoom(wide.data(), wide.size(), Width::Wide) {}
    template <class Number>
    ReadingRoom(std::vector<Number>& readings) : ReadingRoom(std::span(readings))
    {
    }
    /// The address must be aligned for the width.
    ReadingRoom(void* first, std::size_t count, Width width) : m_data(first), m_extent(count, width) {}

    std::size_t size() const { return m_extent.size(); }
    bool isWide() const { return m_extent.width() == Width::Wide; }

    /// These work as in Readings.
    template <class Number>
    std::span<Number> as() const
    {
        return {static_cast<Number*>(m_data), m_extent.size()};
    }
    template <class Function>
    decltype(auto) visit(Function&& function) const
    {
        return isWide() ? function(as<double>()) : function(as<float>());
    }
    std::span<char> bytes() const
    {
        return {static_cast<char*>(m_data), m_extent.size() * bytesPerReading(m_extent.width())};
    }
    ReadingRoom subspan(std::size_t first, std::size_t count) const
    {
        return {static_cast<char*>(m_data) + first * bytesPerReading(m_extent.width()), count, m_extent.width()};
    }

    /// See Readings::copyTo().
    void fill(Readings readings) const { isWide() ? readings.copyTo(as<double>()) : readings.copyTo(as<float>()); }

private:
    void* m_data = nullptr;
    SizeAndWidth m_extent;
};

/// Owns readings of either width. Reuse it, and it stops allocating.
class ReadingBuffer {
public:
    ReadingBuffer() = default;
    explicit ReadingBuffer(Readings readings) { assign(readings); }

    Readings view() const { return isWide() ? Readings(m_wide) : Readings(m_narrow); }
    operator Readings() const { return view(); }

    std::size_t size() const { return isWide() ? m_wide.size() : m_narrow.size(); }
    bool empty() const { return size() == 0; }
    Width width() const { return m_width; }
    bool isWide() const { return m_width == Width::Wide; }
    double value(std::size_t i) const { return view().value(i); }
    std::size_t heldBytes() const { return m_narrow.capacity() * sizeof(float) + m_wide.capacity() * sizeof(double); }

    /// Leaves it empty and narrow.
    void clear()
    {
        m_narrow.clear();
        m_wide.clear();
        m_width = Width::Narrow;
    }
    /// Takes the width of the readings too.
    void assign(Readings readings);
    /// Takes this width and length, and returns the room for the caller to fill. If the width is as it was, so are the
    /// readings.
    template <class Number>
    std::span<Number> resize(std::size_t count)
    {
        m_width = widthOf<Number>;
        m_narrow.resize(isWide() ? 0 : count);
        m_wide.resize(isWide() ? count : 0);
        if constexpr (widthOf<Number> == Width::Wide) {
            return m_wide;
        } else {
            return m_narrow;
        }
    }
    ReadingRoom resize(std::size_t count, Width width)
    {
        return width == Width::Wide ? ReadingRoom(resize<double>(count)) : ReadingRoom(resize<float>(count));
    }
    void reserve(std::size_t count, Width width)
    {
        width == Width::Wide ? m_wide.reserve(count) : m_narrow.reserve(count);
    }

    /// The buffer widens with the first reading that needs it.
    void add(double reading);
    void add(float reading) { isWide() ? m_wide.push_back(widened(reading)) : m_narrow.push_back(reading); }
    /// Adds what `next` gives until it returns false, as add() does. It is quicker, since it tests several at once.
    template <class Next>
    void addEach(const Next& next)
    {
        std::array<double, testedAtOnce> part;
        for (std::size_t count = part.size(); count == part.size();) {
            count = 0;
            while (count < part.size() && next(part[count])) {
                ++count;
            }
            addPart(std::span(part).first(count));
        }
    }
    /// The buffer widens if these are wide.
    void append(Readings readings);
    /// Adds the finite ones, as add() does.
    void addFinite(Readings readings);
    void keepFinite();
    /// Drops readings from the front, until at most this many are left.
    void keepLast(std::size_t count);

    /// Neither changes a value.
    void widen();
    void narrowIfTheyFit();
    /// Takes the width that the precision asks for. Single turns what is beyond a float32's range into an infinity.
    void conformTo(Precision precision);

    bool operator==(const ReadingBuffer& other) const { return view() == other.view(); }

private:
    static constexpr std::size_t testedAtOnce = 64;

    void addPart(std::span<const double> readings);

    /// Only the one of the present width has elements.
    std::vector<float> m_narrow;
    std::vector<double> m_wide;
    Width m_width = Width::Narrow;
};

} // namespace tidemark
