#include "engine/sources/files/read_ahead.h"

#include "engine/core/input_error.h"
#include "engine/sources/files/date_order.h"
#include "engine/sources/files/file_formats.h"

#include <fmt/format.h>

#include <utility>

namespace tidemark {
namespace {

/// Drops the rows, after showing their readings to a survey if there is one.
class SurveyingSink final : public RowSink {
public:
    explicit SurveyingSink(CodeSurvey* survey = nullptr) : m_survey(survey) {}

    void row(const Row& row) override
    {
        if (m_survey != nullptr && !row.raw) {
            m_survey->add(row.readings);
        }
    }
    void badRow(std::size_t /*line*/, std::string_view /*cause*/) override {}

private:
    CodeSurvey* m_survey;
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
    m_survey.readAhead = [this, path = file.path] { return find(path); };
    return &m_survey;
}

MarkSurvey::Findings MarkFinder::find(const std::filesystem::path& file)
{
    if (!std::exchange(m_hasRead, true)) {
        readAll();
    }
    const MarkEvidence own = m_ofFiles[file];
    if (own.showsAMark()) {
        return {own, {}};
    }
    m_gaveUp = m_stop();
    return {own, m_ofAll, m_gaveUp};
}

void MarkFinder::readAll()
{
    const auto addOne = [this](const DataFile& file) {
        const MarkEvidence evidence = evidenceIn(file);
        m_ofFiles[file.path].add(evidence);
        m_ofAll.add(evidence);
        return !m_stop();
    };
    forEachDataFile(m_input, addOne, MemberOrder::AsStored, m_stop);
}

MarkEvidence MarkFinder::evidenceIn(const DataFile& file)
{
    MarkSurvey survey;
    m_choice.marks = &survey;
    SurveyingSink rows;
    const auto keepReading = [&](double /*share*/) { return !survey.collected.showsAMark() && !m_stop(); };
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
    return {&m_loaded, [this, stop = std::move(stop), roomBytes](double nines) {
                if (!m_whole) {
                    m_whole = surveyAll(stop, roomBytes);
                }
                return m_whole->isFar(nines);
            }};
}

CodeSurvey FileCodes::surveyAll(const StopCheck& stop, std::size_t roomBytes) const
{
    CodeSurvey survey = m_loaded;
    SurveyingSink rows(&survey);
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
    return survey;
}

void FileCodes::finishFile(const std::string& file)
{
    for (const auto& [code, count] : m_loaded.candidates()) {
        m_firstFiles.try_emplace(code, file);
    }
}

void FileCodes::finishInput()
{
    m_finishedInputs = std::min(m_finishedInputs + 1, m_inputs.size());
    const std::vector<double> codes = m_loaded.doubtfulCodes();
    if (m_finishedInputs < m_inputs.size() || codes.empty()) {
        return;
    }
    // With "none" alone, the nines that have been dropped would become readings.
    std::string none = "none";
    for (const auto& [code, count] : m_loaded.candidates()) {
        none += isNegativeNines(code) && m_loaded.isFar(code) ? fmt::format(",{}", code) : "";
    }
    throw InputError(fmt::format("{}: no other reading is near {}, which may stand for a missing one; give --missing "
                                 "{} if so, and otherwise --missing {}",
                                 m_firstFiles[codes.front()], fmt::join(codes, " or "), fmt::join(codes, ","), none));
}

} // namespace tidemark
