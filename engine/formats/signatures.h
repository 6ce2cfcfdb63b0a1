#pragma once

#include "engine/formats/packed/archive.h"

namespace tidemark {

/// A format that is known by its look, so that a reader which cannot take it can say what it is and what to do.
struct NamedFormat {
    std::string_view name;
    std::string_view advice;

    /// The cause for a message.
    std::string refusal() const;
};

/// The binary format that a file with these first bytes has, or null. Formats that are read from files are among them,
/// and their advice is for a pipe.
const NamedFormat* binaryFormatNamedBy(std::string_view start);
/// XML or HTML, if a text's first line shows it, or null.
const NamedFormat* markupNamedBy(std::string_view firstLine);
/// NMEA, if most of the lines that are not blank are its sentences, or null.
const NamedFormat* sentencesNamedBy(std::span<const std::string_view> lines);
/// The kind of document that a zip file with this name and these members is, or null if it is none or a workbook.
const NamedFormat* documentNamedBy(std::string_view fileName, std::span<const Archive::Member> members);

inline constexpr NamedFormat plainHdf5 = {
    "HDF5 that is not netCDF",
    "save a dataset as CSV or .npy, as with h5py: numpy.save('out.npy', h5py.File(FILE)[NAME])"};
inline constexpr NamedFormat foreignSqlite = {
    "another program's SQLite database, not a Tidemark recording",
    "export a table as CSV: sqlite3 -header -csv FILE 'SELECT * FROM name' > out.csv"};

} // namespace tidemark
