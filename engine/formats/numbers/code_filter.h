#pragma once

#include "engine/formats/numbers/code_survey.h"
#include "engine/formats/per_variable.h"
#include "engine/formats/row.h"

#include <functional>
#include <set>

namespace tidemark {

/// Passes rows on, with NaN for negative nines that lie far from the other readings. Rows must reach it before their
/// units are converted. With --missing none, and for raw rows, it does nothing. Each variable is judged by its
/// own readings.
class CodeFilter final : public RowSink {
public:
    struct Judge {
        /// Returns the survey that gets a variable's readings. It must outlive the filter.
        std::function<CodeSurvey&(std::string_view variable)> surveyOf = nullptr;
        /// Whether negative nines are missing.
        std::function<bool(std::string_view variable, double nines)> isMissing = nullptr;
    };

    /// Judges each row by the readings up to its end, so the verdicts follow from the order of the rows alone.
    CodeFilter(const ColumnChoice& choice, Medium medium, RowSink& sink);
    /// Leaves the verdicts to a judge that may know more.
    CodeFilter(const ColumnChoice& choice, Medium medium, RowSink& sink, Judge judge);

    void row(const Row& row) override;
    void badRow(std::size_t line, std::string_view cause) override { m_sink.badRow(line, cause); }
    void note(const std::string& message) override { m_sink.note(message); }

private:
    struct Watch {
        CodeSurvey ownSurvey;
        /// That one, or the judge's.
        CodeSurvey* survey = nullptr;
        std::set<double> told;
    };

    Watch& watchOf(const Row& row);
    void passWithoutCodes(const Row& row, Watch& watch);
    bool isCode(double reading, std::string_view variable, Watch& watch);

    RowSink& m_sink;
    bool m_isOn;
    /// A live source may fall to -99.9 with no warning, as a signal's strength does.
    double m_highestCode;
    Judge m_judge;
    Medium m_medium;
    PerVariable<Watch> m_watches;
    /// That of the rows without a variable, once there has been one.
    Watch* m_unnamed = nullptr;
    ReadingBuffer m_readings;
};

} // namespace tidemark
