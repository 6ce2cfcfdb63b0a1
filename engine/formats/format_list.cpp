#include "engine/formats/format_list.h"

#include "engine/core/text.h"
#include "engine/formats/binary/npy_header.h"
#include "engine/formats/binary/sound_file.h"
#include "engine/formats/netcdf/netcdf_reader.h"
#include "engine/formats/records/json/json_lines_parser.h"
#include "engine/formats/wire/frame.h"

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

/// Programs in C may write a name with its terminator, or padded to a fixed width.
bool onlyEndsCellsWithNul(std::string_view text)
{
    const auto endsCell = [](char c) { return std::string_view(",;\t\"\r\n").find(c) != std::string_view::npos; };
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (static_cast<unsigned char>(text[at]) < '\t' &&
            (text[at] != '\0' || at == 0 || endsCell(text[at - 1]) ||
             (at + 1 < text.size() && text[at + 1] != '\0' && !endsCell(text[at + 1])))) {
            return false;
        }
    }
    return text.find_first_of(",;\t") != std::string_view::npos;
}

constexpr auto formatList = std::to_array<Format>({
    {.content = Format::Content::Frames,
     .hasSignature = [](std::string_view start) { return start.starts_with(frameStart); }},
    {.content = Format::Content::Samples,
     .hasSignature = [](std::string_view start) { return start.starts_with(npyStart); }},
    {.content = Format::Content::Samples, .hasSignature = startsLikeSound},
    {.content = Format::Content::Container, .hasSignature = startsLikeNetcdf, .readFile = readNetcdf},

    {.openParser = openJsonParser, .namesFields = true, .isSelfDescribingLine = startsLikeJson},
    {.openParser = openLineProtocolParser, .evidence = Format::Evidence::OneRow, .namesFields = true},
    {.openParser = openLabelledLinesParser, .evidence = Format::Evidence::OneRow, .namesFields = true},
    {.openParser = openNdbcParser, .evidence = Format::Evidence::Header},
    {.openParser = openBareParser, .evidence = Format::Evidence::OneRow},
    // CSV accepts any text, so it must be last.
    {.openParser = openCsvParser},
});

/// formatOfLine() runs for every line of a live table. Unrolled over the constant list, this loop is a direct call.
template <Format::Test* Format::* test>
const Format* firstFormatThat(std::string_view text)
{
#pragma GCC unroll 32
    for (const Format& format : formatList) {
        if (format.*test != nullptr && (format.*test)(text)) {
            return &format;
        }
    }
    return nullptr;
}

} // namespace

std::span<const Format> knownFormats()
{
    return formatList;
}

const Format* formatOfLine(std::string_view line)
{
    return firstFormatThat<&Format::isSelfDescribingLine>(line);
}

const Format* formatOfSignature(std::string_view start)
{
    return firstFormatThat<&Format::hasSignature>(start);
}

bool isBinary(std::string_view text)
{
    unsigned char lowest = 0xff; // With no early exit, the loop vectorises.
    for (const char c : text) {
        lowest = std::min(lowest, static_cast<unsigned char>(c));
    }
    return lowest < '\t' && !onlyEndsCellsWithNul(text);
}

} // namespace tidemark
