#include "engine/sources/files/file_names.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/stray_rows.h"
#include "engine/sources/files/data_files.h"
#include "engine/sources/files/dated_names.h"

#include <fmt/format.h>

#include <map>
#include <set>

namespace tidemark {
namespace {

namespace fs = std::filesystem;

using Namesakes = std::vector<UnnamedFile*>;
/// One way to name the stations of namesakes.
using Naming = std::function<std::string(const UnnamedFile&)>;

void stretchOver(std::optional<TimeSpan>& span, TimeSpan more)
{
    span = span ? TimeSpan{std::min(span->first, more.first), std::max(span->last, more.last)} : more;
}

/// What a logger wrote before its clock was set says nothing about when the file was written.
void settleSpan(UnnamedFile& file)
{
    const std::optional<TimeSpan> early = file.spanNearEpochs;
    if (early && !(file.span && early->last < file.span->first && areYearsApart(early->last, file.span->first))) {
        stretchOver(file.span, *early);
    }
}

/// A rotated "log.csv.1" or "log.csv.2026-01-31" takes the name of the "log.csv" beside it.
void nameRotatedFiles(std::span<UnnamedFile> files)
{
    std::map<fs::path, std::string> current;
    for (const UnnamedFile& file : files) {
        if (file.path.has_extension()) {
            current.emplace(file.path, file.name);
        }
    }
    for (UnnamedFile& file : files) {
        const std::string suffix = (hasPackedName(file.path) ? file.path.stem() : file.path).extension().string();
        if (suffix.size() < 2 || suffix.find_first_not_of(".-_0123456789") != std::string::npos) {
            continue;
        }
        if (const auto beside = current.find(file.path.parent_path() / file.name); beside != current.end()) {
            file.name = beside->second;
        }
    }
}

/// The times that a file claims, without the last. So a logger may end one file with the row that starts the next.
TimeSpan claimOf(const UnnamedFile& file)
{
    if (!file.span) {
        return {Time::min(), Time::max()};
    }
    const Duration margin(file.span->first == file.span->last ? 1 : 0);
    return {std::max(file.span->first, Time::min() + margin) - margin, laterBy(file.span->last, margin)};
}

/// Files of different dates are known to follow each other, even if they share a few rows.
bool anyOverlap(Namesakes files)
{
    std::ranges::sort(files, {}, [](const UnnamedFile* file) { return claimOf(*file).first; });
    Time endOfAll = Time::min();
    Time endOfUndated = Time::min();
    std::map<std::string, Time> endsOfDated;
    for (const UnnamedFile* const file : files) {
        const TimeSpan claim = claimOf(*file);
        Time& end =
            file->dated ? endsOfDated.try_emplace(inputNameOf(file->path), Time::min()).first->second : endOfUndated;
        if (claim.first < (file->dated ? std::max(end, endOfUndated) : endOfAll)) {
            return true;
        }
        end = std::max(end, claim.last);
        endOfAll = std::max(endOfAll, claim.last);
    }
    return false;
}

std::map<std::string, Namesakes> stationsBy(const Naming& naming, const Namesakes& files)
{
    std::map<std::string, Namesakes> stations;
    for (UnnamedFile* const file : files) {
        stations[naming(*file)].push_back(file);
    }
    return stations;
}

/// Of the namings that leave no station with overlapping files, the first that makes the fewest stations.
Naming bestOf(const std::vector<Naming>& namings, const Namesakes& files)
{
    Naming best;
    std::size_t fewest = SIZE_MAX;
    for (const Naming& naming : namings) {
        const std::map<std::string, Namesakes> stations = stationsBy(naming, files);
        if (stations.size() < fewest &&
            std::ranges::none_of(stations, [](const auto& station) { return anyOverlap(station.second); })) {
            best = naming;
            fewest = stations.size();
        }
    }
    return best;
}

std::string extensionsOf(const UnnamedFile& file)
{
    return (hasPackedName(file.path) ? file.path.stem().extension().string() : "") + file.path.extension().string();
}

/// The name of the folder that is this many levels above the file's own.
fs::path folderAbove(const UnnamedFile& file, std::ptrdiff_t levels)
{
    fs::path folder = file.path.parent_path();
    for (; levels > 0; --levels) {
        folder = folder.parent_path();
    }
    return folder.filename();
}

fs::path commonFolderOf(const Namesakes& files)
{
    fs::path common = files.front()->path.parent_path();
    for (const UnnamedFile* const file : files) {
        while (std::ranges::mismatch(common, file->path).in1 != common.end()) {
            common = common.parent_path();
        }
    }
    return common;
}

/// One part of the path is enough for most files. That keeps north/2025/data.csv and north/2026/data.csv together.
Naming namingApart(const Namesakes& files)
{
    const fs::path common = commonFolderOf(files);
    const auto folders = [common](const UnnamedFile& file) {
        return file.path.lexically_relative(common).parent_path();
    };
    std::vector<Naming> byOnePart;
    for (const UnnamedFile* const each : files) {
        const fs::path own = folders(*each);
        while (std::ssize(byOnePart) < std::distance(own.begin(), own.end())) {
            byOnePart.emplace_back([levels = std::ssize(byOnePart)](const UnnamedFile& file) {
                return (folderAbove(file, levels) / file.name).string();
            });
        }
    }
    byOnePart.emplace_back([](const UnnamedFile& file) { return file.name + extensionsOf(file); });
    byOnePart.emplace_back([](const UnnamedFile& file) { return file.name + file.options; });
    byOnePart.emplace_back([](const UnnamedFile& file) { return file.name + (file.dated ? "" : extensionsOf(file)); });
    if (Naming naming = bestOf(byOnePart, files)) {
        return naming;
    }
    const Naming byFolders = [folders](const UnnamedFile& file) { return (folders(file) / file.name).string(); };
    const Naming withExtensions = [byFolders](const UnnamedFile& file) { return byFolders(file) + extensionsOf(file); };
    const Naming withOptions = [byFolders](const UnnamedFile& file) { return byFolders(file) + file.options; };
    if (Naming naming = bestOf({byFolders, withExtensions, withOptions}, files)) {
        return naming;
    }
    return [common](const UnnamedFile& file) { return file.path.lexically_relative(common).string() + file.options; };
}

/// A name that is taken, or that no station may have, gives way to the plain one with a number.
std::string claimName(std::string wanted, const std::string& plain, std::set<std::string>& taken)
{
    try {
        checkStationName(wanted);
    } catch (const BadRow&) {
        wanted = plain;
    }
    for (std::size_t number = 1; !taken.insert(wanted).second; ++number) {
        constexpr std::size_t roomForNumber = 16;
        wanted = fmt::format("{} ({})", plain.size() + roomForNumber > maxNameBytes ? "file" : plain, number);
    }
    return wanted;
}

/// Returns a note, if the files had to be told apart.
std::optional<std::string> tellApart(const std::string& name, const Namesakes& files, std::set<std::string>& taken)
{
    // A file that is named twice, or through a link, is the same file.
    std::map<std::pair<fs::path, std::string>, UnnamedFile*> seen;
    std::vector<std::pair<UnnamedFile*, const UnnamedFile*>> repeats;
    Namesakes distinct;
    for (UnnamedFile* const file : files) {
        std::error_code gone;
        const fs::path real = fs::canonical(file->path, gone);
        if (const auto [first, isNew] = seen.try_emplace({gone ? file->path : real, file->options}, file); isNew) {
            distinct.push_back(file);
        } else {
            repeats.emplace_back(file, first->second);
        }
    }
    if (!anyOverlap(distinct)) {
        return std::nullopt;
    }
    const std::map<std::string, Namesakes> stations = stationsBy(namingApart(distinct), distinct);
    taken.erase(name);
    for (const auto& [wanted, own] : stations) {
        const std::string station = claimName(plainName(wanted), name, taken);
        std::ranges::for_each(own, [&](UnnamedFile* file) { file->name = station; });
    }
    for (const auto& [repeat, first] : repeats) {
        repeat->name = first->name;
    }
    return fmt::format("the files named {} {}, so they are {} stations, such as {}", inQuotes(name),
                       distinct.front()->span ? "overlap in time" : "have no times to join them by", stations.size(),
                       inQuotes(distinct.front()->name));
}

} // namespace

std::size_t FileNames::add(const fs::path& path, std::string options)
{
    std::error_code noFolder;
    const fs::path absolute = fs::absolute(path, noFolder);
    m_files.push_back({.path = (noFolder ? "/" / path : absolute).lexically_normal(),
                       .options = std::move(options),
                       .name = inputNameOf(path)});
    return m_files.size() - 1;
}

void FileNames::cover(std::size_t file, Time time)
{
    stretchOver(isNearAnEpoch(time) ? m_files[file].spanNearEpochs : m_files[file].span, {time, time});
}

std::vector<std::string> FileNames::settle()
{
    std::vector<std::string> notes;
    if (std::exchange(m_settled, true) || m_files.size() < 2) {
        return notes;
    }
    std::ranges::for_each(m_files, settleSpan);
    nameRotatedFiles(m_files);
    dropDatesFromNames(m_files);
    std::map<std::string, Namesakes> byName;
    std::set<std::string> taken;
    for (UnnamedFile& file : m_files) {
        byName[file.name].push_back(&file);
        taken.insert(file.name);
    }
    for (const auto& [name, files] : byName) {
        if (std::optional<std::string> note = files.size() > 1 ? tellApart(name, files, taken) : std::nullopt) {
            notes.push_back(*std::move(note));
        }
    }
    if (const auto dated = std::ranges::find_if(m_files, &UnnamedFile::dated); dated != m_files.end()) {
        notes.push_back(fmt::format("files whose names differ only by a date are one station: {} is from {}",
                                    inQuotes(dated->path.filename().string()), inQuotes(dated->name)));
    }
    return notes;
}

} // namespace tidemark
