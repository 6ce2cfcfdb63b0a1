#pragma once

#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/analysis/predictor/predictor_kernel.h"
#include "engine/index/backend.h"
#include "tests/support/test_setup.h"

#include <QFile>

namespace tidemark::test {

/// `name` is that of an example, or of one of the release with "0.1/" before it.
inline std::string exampleText(const QString& name)
{
    QFile file(name.startsWith("0.1/") ? ":/predictors-" + name : ":/predictors/" + name);
    return file.open(QFile::ReadOnly) ? file.readAll().toStdString() : "";
}

/// The test must have addBackendRows() as its global data.
inline bool triesGpu()
{
    QFETCH_GLOBAL(const bool, onGpu);
    return onGpu;
}

inline std::unique_ptr<CompiledPredictor> compiledHere(const std::string& source, bool onGpu = triesGpu())
{
    return compileFor({onGpu, "", ""}, "k.cu", source);
}

struct PlainUpdate {
    StationId station = 0;
    std::vector<double> readings;
};

/// A predictor on an index of its own.
class PredictorRun {
public:
    using Rows = std::vector<std::vector<double>>;

    explicit PredictorRun(const CompiledPredictor& code, bool onGpu = triesGpu())
        : m_index(openBackend(onGpu ? BackendChoice::Cuda : BackendChoice::Cpu)->createIndex(Quantiles::standard())),
          m_kernel(code.load()), m_width(code.outputs().size())
    {
    }

    SortedIndex& index() { return *m_index; }
    PredictorKernel& kernel() { return *m_kernel; }

    /// Returns the outputs after every `every`th update. An update's time is its number.
    Rows play(const std::vector<PlainUpdate>& updates, std::size_t batchSize = 1, std::size_t every = 1)
    {
        Rows rows;
        for (std::size_t first = 0; first < updates.size(); first += batchSize) {
            ReadingBuffer readings;
            std::vector<UpdateHeader> headers;
            std::vector<PredictorCall> calls;
            for (std::size_t i = first; i < std::min(first + batchSize, updates.size()); ++i) {
                headers.push_back({updates[i].station, static_cast<std::uint32_t>(readings.size()),
                                   static_cast<std::uint32_t>(updates[i].readings.size())});
                readings.addFinite(updates[i].readings);
                if (i % every == 0) {
                    calls.push_back({i - first, Time(Duration(i))});
                }
            }
            apply({headers, readings}, calls, rows);
        }
        return rows;
    }

private:
    void apply(const Batch& batch, std::span<const PredictorCall> calls, Rows& rows)
    {
        Results results;
        if (calls.empty()) {
            m_index->apply(batch, results);
            return;
        }
        const Readings outputs = m_kernel->apply(*m_index, batch, calls, results);
        for (std::size_t i = 0; i < calls.size(); ++i) {
            rows.push_back(outputs.subspan(i * m_width, m_width).values());
        }
    }

    std::unique_ptr<SortedIndex> m_index;
    std::unique_ptr<PredictorKernel> m_kernel;
    std::size_t m_width;
};

} // namespace tidemark::test
