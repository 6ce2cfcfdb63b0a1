#pragma once

#include "engine/formats/units/unit_twins.h"
#include "engine/sources/files/file_formats.h"
#include "engine/sources/files/file_names.h"
#include "engine/sources/files/file_variables.h"
#include "engine/sources/files/read_ahead.h"
#include "engine/sources/files/spill_file.h"
#include "engine/sources/update_stream.h"

#include <algorithm>

namespace tidemark {

using ClaimName = std::function<const std::string&(const std::string&)>;

/// What the file inputs of one source share, so that together they take as little memory as one, and their stations
/// get names that fit together. All of them are opened before any is read.
struct FileGroup {
    /// The landmarks that each input may have. The number is even.
    std::size_t mostLandmarks() const
    {
        constexpr std::size_t pairsInAll = 100'000;
        return std::clamp<std::size_t>(pairsInAll / inputs * 2, 8, UpdateStream::mostLandmarks);
    }

    /// The station of a file's rows that name none. The first call tells how the names were chosen.
    const std::string& stationOf(std::size_t file, SourceLog& log)
    {
        for (const std::string& note : names.settle()) {
            log.report(SourceNote{note});
        }
        return claim ? claim(names.nameOf(file)) : names.nameOf(file);
    }

    std::size_t inputs = 1;
    FileNames names;
    /// If set, it gives the station for such a name, which another source may have taken.
    ClaimName claim;
    TwinNames wideStations;
    FileCodes codes;
    FileVariables variables;
    /// The first input whose readings' columns were found without the user's choice and name a variable, and those.
    std::string firstWithVariable;
    ColumnNames variable;
    bool toldOfUnnamedRows = false;
    SpillFile spill;
    /// Totals over the inputs: sorted runs in the spill file, bytes of updates in memory, and stations' names in
    /// memory.
    std::size_t spilledRuns = 0;
    std::size_t heldBytes = 0;
    std::size_t heldNames = 0;
};

/// A file or folder as the user named it.
struct FileInput {
    std::string path;
    ColumnChoice choice;
    /// The input's own options as they were written, such as "?value=temp".
    std::string options = {};
    std::shared_ptr<FileGroup> group = std::make_shared<FileGroup>();
    Strays strays = Strays::Refuse;
    /// Link for a document that a live source has fetched, whose codes are judged as those of any live source.
    Medium medium = Medium::File;
    /// An unpacked copy of raw numbers, which is read in the place of `path`.
    std::string copy = {};
};

} // namespace tidemark
