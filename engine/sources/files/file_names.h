#pragma once

#include "engine/core/time.h"

#include <filesystem>
#include <vector>

namespace tidemark {

/// A file whose rows name no station.
struct UnnamedFile {
    std::filesystem::path path;
    /// The own options that it is read with, as they were written.
    std::string options = {};
    /// From its earliest to its latest row. Nothing if its rows have no times.
    std::optional<TimeSpan> span = std::nullopt;
    /// Rows at a time that an unset clock gives are kept apart until the names are chosen.
    std::optional<TimeSpan> spanNearEpochs = std::nullopt;
    /// Its station's name so far.
    std::string name = {};
    /// Whether a date has been taken out of that name.
    bool dated = false;
};

/// Makes up the stations of files whose rows name none.
///
/// A station is named after its file. Files whose names differ only by the date of their rows are one station. So are
/// files of one name, unless their times overlap or they have none; then their folders or extensions tell them apart.
class FileNames {
public:
    /// Returns the file's index.
    std::size_t add(const std::filesystem::path& path, std::string options = {});
    /// Tells it that the file has a row at this time.
    void cover(std::size_t file, Time time);

    /// Chooses the names, once all files are added, and returns notes for the user. Further calls do nothing.
    std::vector<std::string> settle();
    const std::string& nameOf(std::size_t file) const { return m_files[file].name; }

private:
    std::vector<UnnamedFile> m_files;
    bool m_settled = false;
};

} // namespace tidemark
