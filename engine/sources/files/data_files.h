#pragma once

#include "engine/formats/row_reader.h"

#include <filesystem>
#include <functional>

namespace tidemark {

/// Returns whether to go on.
using VisitFile = std::function<bool(const std::filesystem::path&)>;

/// Visits the file itself, or the files in the folder and below it, by name and without hidden ones.
/// False if a visit ended it early. Throws InputError.
bool forEachFile(const std::filesystem::path& input, const VisitFile& visit);

/// The file's name without ".gz" and its extension: the station of rows that name none.
std::string inputNameOf(const std::filesystem::path& file);

/// Feeds a file, gzipped or not, to the reader until it ends or `keepReading` returns false. If a compressed file is
/// cut short, its complete lines are read and a description of the damage is returned. Errors thrown name the file.
std::optional<std::string> readFile(const std::filesystem::path& file, RowReader& reader,
                                    const KeepReading& keepReading);

/// Runs `read`, and puts the input's name in front of the message of any InputError that it throws.
void withInputName(const std::string& name, const std::function<void()>& read);

/// Throws BadRow for a row that breaks one of the limits on updates.
void checkRow(const Row& row);

} // namespace tidemark
