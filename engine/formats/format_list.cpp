#include "engine/formats/format_list.h"

#include "engine/core/text.h"
#include "engine/formats/binary/npy_header.h"
#include "engine/formats/netcdf/netcdf_reader.h"
#include "engine/formats/records/json_lines_parser.h"
#include "engine/formats/wire/frame.h"

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

bool startsLikeWebPage(std::string_view line)
{
    return sameName(line.substr(0, 9), "<!doctype") || sameName(line.substr(0, 5), "<html") ||
           line.starts_with("<?xml");
}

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

constexpr const char* onlyFromDisk = "it is not text; netCDF and .npy files are read only from a disk, and not gzipped";

constexpr auto formatList = std::to_array<Format>({
    {.content = Format::Content::Frames,
     .hasSignature = [](std::string_view start) { return start.starts_with(frameStart); }},
    {.content = Format::Content::Samples,
     .hasSignature = [](std::string_view start) { return start.starts_with(npyStart); },
     // Decoding has replaced the signature's first byte with up to three others.
     .isFirstLine = [](std::string_view line) { return line.find("NUMPY\1") < 4; },
     .refusal = onlyFromDisk},
    {.content = Format::Content::Container,
     .hasSignature = startsLikeNetcdf,
     .readFile = readNetcdf,
     .isFirstLine = [](std::string_view line) { return line.starts_with("CDF\1") || line.starts_with("CDF\2"); },
     .refusal = onlyFromDisk},

    {.isFirstLine = [](std::string_view line) { return line.starts_with("SQLite format 3"); },
     .refusal = "it may be a recording, and one of those is opened only by its own name"},
    {.isFirstLine = [](std::string_view line) { return line.starts_with("PK\3\4"); },
     .refusal = "it is a zip archive or a workbook; unpack it, or save the sheet as CSV"},
    {.isFirstLine = startsLikeWebPage,
     .refusal = "it is a web page or XML; a download may have given an error page in place of the data"},
    {.isFirstLine = isBinary, .refusal = notText},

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

const Format* refusedFormatOf(std::string_view firstLine)
{
    return firstFormatThat<&Format::isFirstLine>(firstLine);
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
