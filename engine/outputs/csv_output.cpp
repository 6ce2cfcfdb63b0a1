#include "engine/outputs/csv_output.h"

#include "engine/core/begin_thread.h"
#include "engine/core/terminal_text.h"
#include "engine/formats/text/csv_cells.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tidemark {
namespace {

constexpr std::size_t mostPendingRows = 32'768;

/// Returns the end of the text. The cells stay empty unless `filled`.
template <class Number>
char* writeQuantileCells(char* end, std::span<const Number> quantiles, bool filled)
{
    for (const Number quantile : quantiles) {
        *end++ = ',';
        end = filled ? fmt::format_to(end, FMT_COMPILE("{}"), quantile) : end;
    }
    return end;
}

} // namespace

void CsvOutput::Block::clear()
{
    newNames.clear();
    rows.clear();
    values.clear();
    findings.clear();
}

CsvOutput::CsvOutput(int descriptor, const Quantiles& quantiles, GivesUp givesUp, ChannelColumns channelColumns)
    : m_quantileCount(quantiles.size()), m_channelColumns(channelColumns), m_givesUp(std::move(givesUp)),
      m_queue([](const Block& pending) { return pending.rows.size() >= mostPendingRows; }), m_writer(descriptor),
      m_text(fmt::format("time,station{}{},count", channelColumns.variable ? ",variable" : "",
                         channelColumns.group ? ",group" : ""))
{
    for (std::size_t q = 0; q < m_quantileCount; ++q) {
        m_text += ",p" + quantiles.percentage(q);
    }
    m_thread = std::thread(&CsvOutput::run, this);
}

void CsvOutput::leaveOutHeader()
{
    m_text.clear();
    m_headerEnded = true;
}

void CsvOutput::matchColumns(std::span<const std::string> columns)
{
    if (!m_columns) {
        m_columns.emplace(columns.begin(), columns.end());
    }
    m_columnPositions.clear();
    for (const std::string& name : *m_columns) {
        auto found = std::ranges::find(columns, name);
        if (found != columns.end() && std::ranges::count(m_columnPositions, found - columns.begin()) > 0) {
            found = std::find(found + 1, columns.end(), name); // A predictor's output may be named like a newer column.
        }
        m_columnPositions.push_back(static_cast<std::size_t>(found - columns.begin()));
    }
}

void CsvOutput::applied(const AppliedBatch& applied)
{
    matchColumns(applied.findings.columns);
    m_rowsOffered += std::ranges::count_if(applied.steps, &Step::isUpdate);
    m_queue.push([&](Block& pending) { append(applied, pending); });
}

Receipt CsvOutput::receipt() const
{
    return [this, offered = m_rowsOffered.load()] {
        if (m_rowsWritten >= offered) {
            return Delivery::Arrived;
        }
        return error() ? Delivery::Failed : Delivery::OnItsWay;
    };
}

std::uint32_t CsvOutput::numberOf(const AppliedBatch& applied, std::size_t step, Block& block)
{
    const ChannelId channel = applied.channelOf(step);
    const StationId station = applied.batch.updates[step].station;
    if (channel >= m_numbers.size() || station >= m_numbers[channel].size()) {
        m_numbers.resize(std::max<std::size_t>(m_numbers.size(), channel + 1));
        m_numbers[channel].resize(station + 1, noStation);
    }
    std::uint32_t& number = m_numbers[channel][station];
    if (number == noStation) {
        number = m_namesSent++;
        block.newNames.push_back({applied.stationOf(step), applied.channelNameOf(step)});
    }
    return number;
}

void CsvOutput::append(const AppliedBatch& applied, Block& block)
{
    if (block.newNames.empty()) {
        block.firstNew = m_namesSent;
    }
    for (std::size_t i = 0; i < applied.steps.size(); ++i) {
        if (applied.steps[i].isUpdate()) {
            block.rows.push_back({applied.steps[i].time, numberOf(applied, i, block), applied.results.counts[i]});
            block.values.append(applied.results.quantiles(i));
            const std::span<const double> found = applied.findings.row(i);
            for (const std::size_t position : m_columnPositions) {
                block.findings.push_back(position < found.size() ? found[position] : NAN);
            }
        }
    }
}

void CsvOutput::fleetReplaced()
{
    m_queue.waitUntilTaken(); // The pending rows use the old station ids.
    m_numbers.clear();
    m_namesSent = 0;
}

void CsvOutput::finish()
{
    m_queue.close();
    if (m_thread.joinable()) {
        m_thread.join();
    }
}

void CsvOutput::run()
{
    beginThread("rows");
    for (Block block; !error() && m_queue.take(block);) {
        format(block);
        flush(block.rows.size());
    }
    m_queue.markConsumerDone();
}

void CsvOutput::addNameCells(const RowName& name)
{
    std::string& cells = m_nameCells.emplace_back();
    const auto add = [&](const std::string& text) {
        if (!text.empty()) {
            appendCsvText(cells, m_writer.isTerminal() ? escapeControls(text) : text);
        }
    };
    add(name.station);
    if (m_channelColumns.variable) {
        cells += ',';
        add(name.channel.variable);
    }
    if (m_channelColumns.group) {
        cells += ',';
        add(name.channel.group);
    }
}

void CsvOutput::format(const Block& block)
{
    m_nameCells.resize(block.firstNew);
    for (const RowName& name : block.newNames) {
        addNameCells(name);
    }
    if (!std::exchange(m_headerEnded, true)) {
        m_text += fmt::format("{}{}\n", m_columns->empty() ? "" : ",", fmt::join(*m_columns, ","));
    }
    const Readings values = block.values;
    std::size_t firstValue = 0;
    const double* finding = block.findings.data();
    for (const RowStart& row : block.rows) {
        appendTime(m_text, row.time);
        m_text.append(1, ',').append(m_nameCells[row.name]);
        char numbers[32 * (maxQuantiles + 1)];
        char* end = fmt::format_to(numbers, FMT_COMPILE(",{}"), row.count);
        end = values.subspan(firstValue, m_quantileCount).visit([&](auto quantiles) {
            return writeQuantileCells(end, quantiles, row.count > 0);
        });
        firstValue += m_quantileCount;
        m_text.append(numbers, end);
        for (std::size_t column = 0; column < m_columns->size(); ++column, ++finding) {
            m_text += ',';
            if (std::isfinite(*finding)) {
                m_text.append(numbers, fmt::format_to(numbers, FMT_COMPILE("{}"), *finding));
            }
        }
        m_text += '\n';
    }
}

void CsvOutput::flush(std::size_t rows)
{
    std::string_view left = m_text;
    try {
        m_writer.writeAll(left, m_givesUp);
    } catch (const std::system_error& error) {
        m_error = static_cast<std::errc>(error.code().value());
    }
    m_rowsWritten += rows - std::min<std::size_t>(rows, std::ranges::count(left, '\n'));
    m_text.clear();
}

} // namespace tidemark
