#include "engine/sources/files/file_preview.h"

#include "engine/core/input_error.h"
#include "engine/formats/format_list.h"
#include "engine/formats/name_check.h"
#include "engine/formats/undecoded.h"
#include "engine/formats/units/row_converter.h"
#include "engine/sources/files/date_order.h"
#include "engine/sources/files/file_formats.h"
#include "engine/sources/files/read_ahead.h"

#include <fmt/format.h>

namespace tidemark {
namespace {

/// A piece is the part of a file that is read between two calls of a KeepReading function.
constexpr int mostPieces = 16;

class Sampler final : public RowSink {
public:
    Sampler(Preview& preview, std::size_t mostRows) : m_preview(preview), m_mostRows(mostRows) {}

    void row(const Row& row) override
    {
        constexpr std::size_t mostReadings = 12;
        checkRow(row);
        const Readings readings = converted(row);
        if (!full()) {
            const Readings first = readings.subspan(0, std::min(row.readings.size(), mostReadings));
            m_preview.rows.push_back({plainName(row.station), row.time, first.values(), row.readings.size(),
                                      std::string(row.variable),
                                      row.group ? std::optional(plainName(*row.group)) : std::nullopt});
        }
    }

    void badRow(std::size_t line, std::string_view cause) override
    {
        if (const std::string shown = causeInFile(line, cause); ++m_badRows <= 2) {
            note(fmt::format("line {} is skipped: {}", line, shown));
        }
    }

    void note(const std::string& message) override { m_preview.problems.push_back(message); }

    bool full() const { return m_preview.rows.size() >= m_mostRows; }

    Unit unit(std::string_view variable = {}) const { return m_turn.unit(variable); }

private:
    Readings converted(const Row& row)
    {
        try {
            return row.units.empty() ? row.readings : m_converter.convert(row, {});
        } catch (const UnitConflict& conflict) {
            throw InputError(conflict.what());
        }
    }

    Preview& m_preview;
    std::size_t m_mostRows;
    std::size_t m_badRows = 0;
    UnitTurn m_turn;
    RowConverter m_converter{m_turn, [] { return false; }, [this](const std::string& text) { note(text); }};
};

Preview previewFile(const std::string& input, const DataFile& file, ColumnChoice choice, std::size_t mostRows)
{
    Preview preview;
    Sampler sampler(preview, mostRows);
    CodeFilter filtered(choice, Medium::File, sampler);
    int piecesAhead = 0;
    MarkFinder marks(input, choice, [&] { return ++piecesAhead > mostPieces; });
    choice.marks = marks.surveyOf(file);
    std::size_t pieces = 0;
    const bool raw = isRaw(file.path, choice);
    // The records of a JSON document show only at its end.
    const auto mayReadOn = [&] {
        constexpr std::size_t mostPiecesUnanswered = 512;
        return ++pieces < (preview.rows.empty() && preview.problems.empty() && choice.where.empty()
                               ? mostPiecesUnanswered
                               : mostPieces);
    };
    // After the file's last piece, reading goes on so as to get the notes about the whole file.
    const auto keepReading = [&](double share) {
        return (!sampler.full() || (share >= 1 && !raw)) && (raw || mayReadOn());
    };
    try {
        preview.layout = readRows(file, choice, filtered, keepReading, 0).value_or(Layout());
    } catch (const NoRoomToRead& error) { // A preview does not know the memory cap, so it takes no more than usual.
        preview.layout = error.layout();
    }
    if (preview.layout.columns.empty() && preview.rows.empty() && preview.layout.format == "JSON") {
        sampler.note("the document is too long to preview");
    }
    if (marks.gaveUp()) {
        sampler.note("the first numbers do not show whether their mark groups thousands; a later one may settle it");
    }
    if (sampler.unit()) {
        preview.layout.unit = sampler.unit().symbol();
    }
    for (Variable& variable : preview.layout.variables) {
        if (const Unit unit = sampler.unit(variable.name)) {
            variable.unit = unit.symbol();
        }
    }
    return preview;
}

} // namespace

Preview previewFiles(const std::string& input, const ColumnChoice& choice, std::size_t mostRows)
{
    std::error_code missing;
    if (const auto kind = std::filesystem::status(input, missing);
        input == "-" || (!choice.raw.type.empty() && is_other(kind))) {
        return {};
    }
    constexpr int mostFilesTried = 100;
    int tried = 0;
    Preview preview;
    const auto look = [&](const DataFile& file) {
        if (++tried > mostFilesTried) {
            return false;
        }
        try {
            preview = previewFile(input, file, choice, mostRows);
        } catch (const DateOrderError&) {
            int pieces = 0;
            const std::optional<DateOrder> order = findDateOrder(input, choice, [&] { return ++pieces > mostPieces; });
            if (!order && pieces <= mostPieces) {
                throw;
            }
            ColumnChoice settled = choice;
            settled.times.order = order.value_or(DateOrder::DayFirst);
            settled.times.orderInferred = order.has_value();
            preview = previewFile(input, file, settled, mostRows);
            if (!order) {
                preview.rows.clear();
                preview.problems = {"the first dates can be read in more than one order; a later one may settle it"};
            }
        }
        return false;
    };
    forUsableFiles(input, look, MemberOrder::AsStored, [] { return false; }, [](const std::string& /*cause*/) {});
    return preview;
}

} // namespace tidemark
