#pragma once

// What a number means may depend on rows that come later. A reader that meets such a number waits while its input is
// read ahead, so nothing that it has passed on needs to be taken back. The usual file has no such number.

#include "engine/formats/numbers/code_filter.h"
#include "engine/formats/numbers/mark_evidence.h"
#include "engine/sources/files/data_files.h"

namespace tidemark {

/// Finds what the numbers of a file or folder show of their decimal mark.
class MarkFinder {
public:
    MarkFinder(std::string input, ColumnChoice choice, StopCheck stop);
    MarkFinder(const MarkFinder&) = delete;
    MarkFinder& operator=(const MarkFinder&) = delete;

    /// Returns the survey for the readers of one of the input's files. It is valid until the next call.
    MarkSurvey* surveyOf(const DataFile& file);
    /// Whether a reader has asked about a file, and reading was stopped before a number showed the mark.
    bool gaveUp() const { return m_gaveUp; }

private:
    MarkSurvey::Findings find(const std::filesystem::path& file, const std::string& variable);
    void readAll();
    MarksOfVariables evidenceIn(const DataFile& file);

    std::string m_input;
    ColumnChoice m_choice;
    StopCheck m_stop;
    MarkSurvey m_survey;
    /// All files are read in one pass, since an archive's members cannot be opened out of turn.
    bool m_hasRead = false;
    std::map<std::filesystem::path, MarksOfVariables> m_ofFiles;
    MarksOfVariables m_ofAll;
    bool m_gaveUp = false;
};

/// Judges the undeclared codes in the files of one source by all of their readings of the same variable.
class FileCodes {
public:
    using Surveys = std::map<std::string, CodeSurvey, std::less<>>;

    /// Each input is added before any is read.
    void addInput(std::string path, ColumnChoice choice);

    /// For the filter of a file that is being loaded. `roomBytes` is as for readRows().
    CodeFilter::Judge judge(StopCheck stop, std::size_t roomBytes);
    void finishFile(const std::string& file);
    /// After the last input, it throws InputError if a value may as well be a code as a reading.
    void finishInput();

private:
    struct Input {
        std::string path;
        ColumnChoice choice;
    };

    void refuseDoubtfulCodes(const std::string& variable, const CodeSurvey& survey);
    Surveys surveyAll(const StopCheck& stop, std::size_t roomBytes) const;

    std::vector<Input> m_inputs;
    std::size_t m_finishedInputs = 0;
    Surveys m_loaded;
    /// Of all inputs, once negative nines have been met.
    std::optional<Surveys> m_whole;
    /// The first file that had each of m_loaded's candidates, by variable and code.
    std::map<std::pair<std::string, double>, std::string> m_firstFiles;
};

} // namespace tidemark
