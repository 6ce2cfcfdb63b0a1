#pragma once

#include "engine/formats/numbers/code_survey.h"
#include "engine/formats/row.h"

#include <functional>
#include <set>

namespace tidemark {

/// Passes rows on, with NaN for negative nines that lie far from the other readings. Rows must reach it before their
/// units are converted. With --missing none, and for raw rows, it does nothing.
class CodeFilter final : public RowSink {
public:
    struct Judge {
        /// It gets the readings.
        CodeSurvey* survey = nullptr;
        /// Whether negative nines are missing.
        std::function<bool(double nines)> isMissing = nullptr;
    };

    /// Judges each row by the readings up to its end, so the verdicts follow from the order of the rows alone.
    CodeFilter(const ColumnChoice& choice, Medium medium, RowSink& sink);
    /// Leaves the verdicts to a judge that may know more.
    CodeFilter(const ColumnChoice& choice, Medium medium, RowSink& sink, Judge judge);

    void row(const Row& row) override;
    void badRow(std::size_t line, std::string_view cause) override { m_sink.badRow(line, cause); }
    void note(const std::string& message) override { m_sink.note(message); }

private:
    void passWithoutCodes(const Row& row);
    bool isCode(double reading);

    RowSink& m_sink;
    bool m_isOn;
    /// A live source may fall to -99.9 with no warning, as a signal's strength does.
    double m_highestCode;
    Judge m_judge;
    CodeSurvey m_ownSurvey;
    std::set<double> m_told;
    ReadingBuffer m_readings;
};

} // namespace tidemark
