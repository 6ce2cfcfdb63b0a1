#include "engine/sources/files/read_ahead.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/sources/files/date_order.h"
#include "engine/sources/files/file_formats.h"

#include <fmt/format.h>

#include <utility>

namespace tidemark {
namespace {

/// Drops the rows, after showing their readings to their variable's survey if there are any.
class SurveyingSink final : public RowSink {
public:
    explicit SurveyingSink(FileCodes::Surveys* surveys = nullptr) : m_surveys(surveys) {}

    void row(const Row& row) override
    {
        if (m_surveys != nullptr && !row.raw) {
            const auto known = m_surveys->find(row.variable);
            (known != m_surveys->end() ? known->second : (*m_surveys)[std::string(row.variable)]).add(row.readings);
        }
    }
    void badRow(std::size_t /*line*/, std::string_view /*cause*/) override {}

private:
    FileCodes::Surveys* m_surveys;
};

/// Calls `read`, and calls it again if the order of the input's dates must first be put in `choice`.
void readWhatCanBeRead(const std::string& input, ColumnChoice& choice, const StopCheck& stop,
                       const std::function<void()>& read)
{
    try {
        read();
    } catch (const DateOrderError&) {
        if (choice.times.order == DateOrder::Unknown) {
            choice.times.order = findDateOrder(input, choice, stop).value_or(DateOrder::DayFirst);
            readWhatCanBeRead(input, choice, stop, read);
        }
    } catch (const InputError&) {
        return; // It is reported when the file is loaded.
    }
}

} // namespace

MarkFinder::MarkFinder(std::string input, ColumnChoice choice, StopCheck stop)
    : m_input(std::move(input)), m_choice(std::move(choice)), m_stop(std::move(stop))
{
}

MarkSurvey* MarkFinder::surveyOf(const DataFile& file)
{
    m_survey.readAhead = [this, path = file.path](const std::string& variable) { return find(path, variable); };
    return &m_survey;
}

MarkSurvey::Findings MarkFinder::find(const std::filesystem::path& file, const std::string& variable)
{
    if (!std::exchange(m_hasRead, true)) {
        readAll();
    }
    const MarkEvidence own = m_ofFiles[file][variable];
    if (own.showsAMark()) {
        return {own, {}};
    }
    m_gaveUp = m_stop();
    return {own, m_ofAll[variable], m_gaveUp};
}

void MarkFinder::readAll()
{
    const auto addOne = [this](const DataFile& file) {
        for (const auto& [variable, evidence] : evidenceIn(file)) {
            m_ofFiles[file.path][variable].add(evidence);
            m_ofAll[variable].add(evidence);
        }
        return !m_stop();
    };
    forEachDataFile(m_input, addOne, MemberOrder::AsStored, m_stop);
}

MarksOfVariables MarkFinder::evidenceIn(const DataFile& file)
{
    MarkSurvey survey;
    m_choice.marks = &survey;
    SurveyingSink rows;
    // With variables it reads to the end, since another may yet appear.
    const auto keepReading = [&](double /*share*/) {
        return (!m_choice.variables.empty() || !survey.collected[""].showsAMark()) && !m_stop();
    };
    readWhatCanBeRead(m_input, m_choice, m_stop, [&] { readRows(file, m_choice, rows, keepReading, 0, Strays::Keep); });
    m_choice.marks = nullptr;
    return survey.collected;
}

void FileCodes::addInput(std::string path, ColumnChoice choice)
{
    m_inputs.push_back({std::move(path), std::move(choice)});
}

CodeFilter::Judge FileCodes::judge(StopCheck stop, std::size_t roomBytes)
{
    return {[this](std::string_view variable) -> CodeSurvey& { return m_loaded[std::string(variable)]; },
            [this, stop = std::move(stop), roomBytes](std::string_view variable, double nines) {
                if (!m_whole) {
                    m_whole = surveyAll(stop, roomBytes);
                }
                return (*m_whole)[std::string(variable)].isFar(nines);
            }};
}

FileCodes::Surveys FileCodes::surveyAll(const StopCheck& stop, std::size_t roomBytes) const
{
    Surveys surveys = m_loaded;
    SurveyingSink rows(&surveys);
    const auto keepReading = [&](double /*share*/) { return !stop(); };
    for (const Input& input : std::span(m_inputs).subspan(m_finishedInputs)) {
        ColumnChoice choice = input.choice;
        MarkFinder marks(input.path, choice, stop);
        const auto surveyOne = [&](const DataFile& file) {
            choice.marks = marks.surveyOf(file);
            readWhatCanBeRead(input.path, choice, stop, [&] { readRows(file, choice, rows, keepReading, roomBytes); });
            return !stop();
        };
        forEachDataFile(input.path, surveyOne, MemberOrder::AsStored, stop);
    }
    return surveys;
}

void FileCodes::finishFile(const std::string& file)
{
    for (const auto& [variable, survey] : m_loaded) {
        for (const auto& [code, count] : survey.candidates()) {
            m_firstFiles.try_emplace({variable, code}, file);
        }
    }
}

void FileCodes::finishInput()
{
    m_finishedInputs = std::min(m_finishedInputs + 1, m_inputs.size());
    if (m_finishedInputs == m_inputs.size()) {
        for (const auto& [variable, survey] : m_loaded) {
            refuseDoubtfulCodes(variable, survey);
        }
    }
}

void FileCodes::refuseDoubtfulCodes(const std::string& variable, const CodeSurvey& survey)
{
    const std::vector<double> codes = survey.doubtfulCodes();
    if (codes.empty()) {
        return;
    }
    // With "none" alone, the nines that have been dropped would become readings.
    std::set<double> dropped;
    for (const auto& [name, each] : m_loaded) {
        for (const auto& [code, count] : each.candidates()) {
            if (isNegativeNines(code) && each.isFar(code)) {
                dropped.insert(code);
            }
        }
    }
    throw InputError(fmt::format("{}: no other reading{} is near {}, which may stand for a missing one; give --missing "
                                 "{} if so, and otherwise --missing none{}{}",
                                 m_firstFiles[{variable, codes.front()}],
                                 variable.empty() ? "" : " of " + inQuotes(variable), fmt::join(codes, " or "),
                                 fmt::join(codes, ","), dropped.empty() ? "" : ",", fmt::join(dropped, ",")));
}

} // namespace tidemark
