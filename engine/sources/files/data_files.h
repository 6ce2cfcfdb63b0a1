#pragma once

#include "engine/formats/text/text_reader.h"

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

/// Feeds a file, gzipped or not, to the reader until it ends or `enough` says so. If the file turns out to be cut
/// short or damaged, returns how; the complete lines before that have been read. Errors thrown name the file.
std::optional<std::string> readFile(const std::filesystem::path& file, RowReader& reader,
                                    const std::function<bool()>& enough);

/// The same, for as long as `readOn`, which is told what share has been read, says so.
std::optional<std::string> readFileWhile(const std::filesystem::path& file, RowReader& reader,
                                         const std::function<bool(double)>& readOn);

/// Runs `read`, and puts the input's name in front of what the text reader throws.
void withInputName(const std::string& name, const std::function<void()>& read);

/// Throws BadRow for a row that breaks one of the limits on updates.
void checkRow(const Row& row);

} // namespace tidemark
