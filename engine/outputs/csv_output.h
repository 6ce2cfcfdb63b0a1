#pragma once

#include "engine/core/bounded_queue.h"
#include "engine/fleet/applied_batch.h"
#include "engine/outputs/files/descriptor_writer.h"

#include <atomic>
#include <system_error>
#include <thread>

namespace tidemark {

/// Writes one CSV row for each update, on a thread of its own. When the reader is slow, the engine waits.
class CsvOutput final : public BatchObserver {
public:
    /// The caller still owns the descriptor. The header is written with the first row and fixes the columns: if a
    /// predictor's outputs change later, only those whose names are in the header are written.
    /// On a terminal, control characters in names are shown as text.
    CsvOutput(int descriptor, const Quantiles& quantiles, GivesUp givesUp, ChannelColumns channelColumns = {});
    ~CsvOutput() override { finish(); }

    /// For rows that follow those of an earlier program. Call it before the first.
    void leaveOutHeader();

    void applied(const AppliedBatch& applied) override;
    void fleetReplaced() override;
    void fleetRenumbered() override { fleetReplaced(); }
    Receipt receipt() const override;

    /// Writes what is left. Call it when the engine has stopped.
    void finish();
    /// Why writing has stopped, if it has. Later rows are discarded.
    std::error_code error() const { return std::make_error_code(m_error); }
    /// Whether the header has been written or left out. Valid after finish().
    bool isPastHeader() const { return m_headerEnded; }
    /// The rows that were discarded. Valid after finish().
    std::uint64_t unwritten() const { return m_rowsOffered - m_rowsWritten; }

private:
    struct RowStart {
        Time time;
        std::uint32_t name = 0;
        std::uint32_t count = 0;
    };

    struct RowName {
        std::string station;
        ChannelName channel;
    };

    struct Block {
        /// The names from number `firstNew` on, which the writing thread has not seen yet.
        std::vector<RowName> newNames;
        std::size_t firstNew = 0;
        std::vector<RowStart> rows;
        ReadingBuffer values;
        /// The columns that follow the quantiles.
        std::vector<double> findings;

        bool empty() const { return rows.empty(); }
        void clear();
    };

    void run();
    void matchColumns(std::span<const std::string> columns);
    void append(const AppliedBatch& applied, Block& block);
    std::uint32_t numberOf(const AppliedBatch& applied, std::size_t step, Block& block);
    void addNameCells(const RowName& name);
    void format(const Block& block);
    void flush(std::size_t rows);

    const std::size_t m_quantileCount;
    const ChannelColumns m_channelColumns;
    const GivesUp m_givesUp;
    std::atomic<std::uint64_t> m_rowsOffered = 0;
    std::uint32_t m_namesSent = 0;
    /// The number of each name, by channel and station, or noStation.
    std::vector<std::vector<std::uint32_t>> m_numbers;
    /// The header's columns after the quantiles. The first batch sets them, and from then on both threads read them.
    std::optional<std::vector<std::string>> m_columns;
    /// The position of each of those columns in the findings of the current batch.
    std::vector<std::size_t> m_columnPositions;

    BoundedQueue<Block> m_queue;
    std::atomic<std::errc> m_error{};
    std::atomic<std::uint64_t> m_rowsWritten = 0;

    // Only the writing thread uses these.
    DescriptorWriter m_writer;
    std::vector<std::string> m_nameCells;
    std::string m_text;
    bool m_headerEnded = false;

    std::thread m_thread;
};

} // namespace tidemark
