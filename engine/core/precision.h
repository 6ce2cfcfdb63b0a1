#pragma once

// A reading is a number of up to float64. It is held as a float32 where that loses nothing, and the float32 then
// stands for its shortest text: 0.1F stands for 0.1, and not for 0.100000001490116. So a reading must change its type
// through these functions, and never through a cast.

#include <cstdint>
#include <span>

namespace tidemark {

/// How readings are held: as float32 or as float64.
enum class Width : std::uint8_t { Narrow, Wide };

/// Auto widens when a reading needs it. Single rounds every reading to float32, and Double is wide from the start.
enum class Precision : std::uint8_t { Auto, Single, Double };

/// The float64 that the float32's shortest text reads as. It keeps the order of readings.
double widened(float reading);
/// For code that is written for both widths.
constexpr double widened(double reading)
{
    return reading;
}
void widen(std::span<const float> readings, std::span<double> wide);

/// The nearest float32, or an infinity beyond their range. It undoes widened().
float narrowed(double reading);
void narrow(std::span<const double> readings, std::span<float> room);

/// A computed number with no more digits than a float32 has. One beyond the floats' range is left as it is.
double roundedToFloat(double number);
/// A computed number with 15 significant digits, which drops the errors of a few operations. It is slow.
double roundedToDouble(double number);

/// Whether narrowing loses nothing. That holds for NaN and the infinities too.
bool fitsFloat(double reading);
bool fitFloats(std::span<const double> readings);

} // namespace tidemark
