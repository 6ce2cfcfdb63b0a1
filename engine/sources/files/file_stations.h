#pragma once

#include "engine/core/station_names.h"
#include "engine/sources/files/file_group.h"
#include "engine/sources/station_locations.h"

#include <unordered_set>

namespace tidemark {

/// Numbers the stations of one file input or, with variables or groups, its series by their packed names.
///
/// The first names are listed, for as long as the group has room. Any other is stored with each of its updates, and
/// has a number only for a while as it plays. So memory is bounded however many names pass.
///
/// The name for rows that have none is not known until all files are read. A placeholder stands for it until then.
class FileStations {
public:
    FileStations(FileGroup& group, SourceLog& log);

    /// The placeholder for the file with this index in the group's FileNames. Text may be appended to it, if it does
    /// not start with a digit.
    static std::string placeholderOf(std::size_t file);

    /// The number of a name that an earlier row had, and that has thus been checked. noStation if it is not listed.
    StationId known(std::string_view name);
    /// Returns noStation if there is no room to list the name. Throws InputError if there can be no more stations,
    /// variables or groups.
    StationId listed(std::string_view name);
    /// Passes a station's location on, at once or when its name is known.
    void locate(std::string_view name, std::optional<Time> time, Location location);
    /// Passes on the locations that have waited for a name. All inputs of the group must have been read.
    void reportLocations()
    {
        if (m_waitingLocations) {
            reportWaitingLocations();
        }
    }

    /// Numbers a name that is not listed. The number holds until numbering() changes.
    StationId numberUnlisted(std::string_view name);
    std::uint64_t numbering() const { return m_numbering; }
    std::string nameOf(StationId station) const;

private:
    StationId find(std::string_view name);
    void reportWaitingLocations();
    std::string resolved(std::string_view name) const;

    FileGroup& m_group;
    SourceLog& m_log;
    /// The most names that the inputs of the group may list.
    std::size_t m_mostListed;
    StationNames m_listed;
    /// The stations of the listed series, and the number of those series.
    std::unordered_set<std::string_view> m_stationsOfSeries;
    std::size_t m_listedSeries = 0;
    StationId m_lastListed = 0;
    std::vector<std::string> m_unlisted;
    std::uint64_t m_numbering = 0;
    std::unique_ptr<StationLocations> m_waitingLocations;
};

} // namespace tidemark
