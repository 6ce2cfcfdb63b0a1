#include "engine/sources/files/date_order.h"

#include "engine/core/input_error.h"
#include "engine/formats/numbers/mark_evidence.h"
#include "engine/formats/text/text_reader.h"
#include "engine/sources/files/file_contents.h"

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

/// Counts the rows that can be read in one date order, and hashes their times.
struct Trial final : RowSink {
    explicit Trial(DateOrder tried) : order(tried) {}

    void row(const Row& row) override
    {
        ++rows;
        times = times * 31 + static_cast<std::uint64_t>(row.time.value_or(Time()).time_since_epoch().count());
    }
    void badRow(std::size_t /*line*/, std::string_view /*cause*/) override {}

    DateOrder order;
    std::uint64_t rows = 0;
    std::uint64_t times = 0;
    std::unique_ptr<TextReader> reader;
};

/// Feeds the same bytes to a reader for each order.
class Trials final : public RowReader {
public:
    void start(const std::string& inputName, ColumnChoice choice)
    {
        choice.marks = &m_marks;
        for (Trial& trial : m_trials) {
            choice.times.order = trial.order;
            trial.reader = std::make_unique<TextReader>(inputName, choice, trial);
        }
    }

    void feed(std::string_view bytes) override
    {
        std::ranges::for_each(m_trials, [bytes](Trial& trial) { trial.reader->feed(bytes); });
    }
    void finish() override
    {
        std::ranges::for_each(m_trials, [](Trial& trial) { trial.reader->finish(); });
    }
    void stop() override
    {
        std::ranges::for_each(m_trials, [](Trial& trial) { trial.reader->stop(); });
    }
    const Layout* layout() const override { return m_trials.front().reader->layout(); }
    std::size_t linesRead() const override { return m_trials.front().reader->linesRead(); }
    std::size_t heldBytes() const override { return m_trials.size() * m_trials.front().reader->heldBytes(); }

    /// Before the end, orders that agree so far may still differ, and a reader may still be holding its first lines
    /// back.
    std::optional<DateOrder> winner(bool atEnd) const
    {
        const Trial& best = *std::ranges::max_element(m_trials, {}, &Trial::rows);
        const bool rival = std::ranges::any_of(m_trials, [&](const Trial& other) {
            return &other != &best && ((other.rows == best.rows && (!atEnd || other.times != best.times)) ||
                                       (!atEnd && other.reader->layout() == nullptr));
        });
        return rival ? std::nullopt : std::optional(best.order);
    }

private:
    /// With it, a number whose decimal mark is unclear does not end a trial.
    MarkSurvey m_marks;
    std::array<Trial, 3> m_trials = {Trial(DateOrder::DayFirst), Trial(DateOrder::MonthFirst),
                                     Trial(DateOrder::YearFirst)};
};

} // namespace

std::optional<DateOrder> findDateOrder(const std::string& input, const ColumnChoice& choice, const StopCheck& stop)
{
    Trials trials;
    bool stopped = false;
    const auto enough = [&] { return trials.winner(false) || (stopped = stopped || stop()); };
    const auto tryFile = [&](const DataFile& file) {
        trials.start(inputNameOf(file.path), choice);
        try {
            FileContents(file, choice, [&](double /*share*/) { return !enough(); }).feed(trials);
        } catch (const InputError&) {
            return true; // It is reported when the file is loaded.
        }
        return !enough();
    };
    forEachDataFile(input, tryFile, MemberOrder::AsStored, enough);
    return trials.winner(!stopped);
}

} // namespace tidemark
