#pragma once

#include "engine/fleet/applied_batch.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace tidemark {

/// Writes one CSV row for each update, on a thread of its own. When the reader is slow, the engine waits.
class CsvOutput final : public BatchObserver {
public:
    /// The descriptor stays the caller's. The header is written with the first row, and its columns stay: if a
    /// predictor's outputs change, those that keep their names go on.
    /// While `impatient` is true, a reader that takes nothing for a second is given up on.
    CsvOutput(int descriptor, const Quantiles& quantiles, std::function<bool()> impatient);
    ~CsvOutput() override { finish(); }

    void applied(const AppliedBatch& applied) override;
    void restored(const Fleet& fleet) override;

    /// Writes what is left. Call it when the engine has stopped.
    void finish();
    /// Why writing has stopped, if it has. Later rows are discarded.
    std::error_code error() const;

private:
    struct RowStart {
        Time time;
        StationId station = 0;
        std::uint32_t count = 0;
    };

    struct Block {
        /// The names from station `firstNew` on.
        std::vector<std::string> newNames;
        std::size_t firstNew = 0;
        std::vector<RowStart> rows;
        std::vector<float> values;
        /// The columns that follow the quantiles.
        std::vector<float> findings;
    };

    void run();
    void matchColumns(std::span<const std::string> columns);
    void format(const Block& block);
    std::error_code flush();

    const int m_descriptor;
    const std::size_t m_width;
    const std::function<bool()> m_impatient;
    std::size_t m_namesSent = 0;
    /// The findings that the header has, once it is settled, and where each is among the present ones.
    std::optional<std::vector<std::string>> m_columns;
    std::vector<std::size_t> m_places;

    mutable std::mutex m_mutex;
    std::condition_variable m_changed;
    Block m_pending;
    bool m_finishing = false;
    std::error_code m_error;

    // The writing thread's.
    std::vector<std::string> m_nameCells;
    std::string m_text;
    bool m_headerEnded = false;

    std::thread m_thread;
};

} // namespace tidemark
