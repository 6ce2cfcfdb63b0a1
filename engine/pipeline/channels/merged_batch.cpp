#include "engine/pipeline/channels/merged_batch.h"

#include <algorithm>

namespace tidemark {
namespace {

/// Copies each step's row of `width` numbers from where `rowsOf` says that its part has them.
template <class Number>
void gatherRows(const RoutedBatch& batch, std::size_t width, std::span<Number> into, const auto& rowsOf)
{
    Number* row = into.data();
    for (std::size_t i = 0; width > 0 && i < batch.order.size(); ++i) {
        const RoutedBatch::Turn turn = batch.order[i];
        row = std::copy_n(rowsOf(*turn.part).data() + turn.step * width, width, row);
    }
}

} // namespace

void MergedBatch::mergeSteps(const RoutedBatch& batch)
{
    m_steps.clear();
    m_headers.clear();
    m_places.clear();
    for (const auto& [part, step] : batch.order) {
        m_headers.push_back(m_steps.emplace_back(part->admitted.steps[step]).header);
        m_places.push_back(part->places[step]);
    }
}

void MergedBatch::mergeResults(const RoutedBatch& batch)
{
    const std::size_t steps = batch.order.size();
    const auto resultsOf = [](ChannelPart* part) -> Results& { return part->answer.results; };
    m_results.width = batch.parts.front()->answer.results.width;
    m_results.transfers = batch.parts.front()->answer.results.transfers;
    m_results.counts.resize(steps);
    gatherRows(batch, 1, std::span(m_results.counts),
               [](const ChannelPart& part) { return std::span(part.answer.results.counts); });

    const bool isWide =
        std::ranges::any_of(batch.parts, [&](ChannelPart* part) { return resultsOf(part).values.isWide(); });
    for (ChannelPart* const part : isWide ? std::span(batch.parts) : std::span<ChannelPart* const>()) {
        resultsOf(part).values.widen();
    }
    m_results.values.resize(steps * m_results.width, isWide ? Width::Wide : Width::Narrow)
        .visit([&]<class Number>(std::span<Number> values) {
            gatherRows(batch, m_results.width, values,
                       [](const ChannelPart& part) { return part.answer.results.values.view().as<Number>(); });
        });
}

void MergedBatch::mergeFindings(const RoutedBatch& batch)
{
    const Findings& any = batch.parts.front()->examination.findings;
    m_values.resize(batch.order.size() * any.columns.size());
    gatherRows(batch, any.columns.size(), std::span(m_values),
               [](const ChannelPart& part) { return part.examination.findings.values; });
    m_predicted.resize(batch.order.size() * any.predictorColumns);
    gatherRows(batch, any.predictorColumns, std::span(m_predicted),
               [](const ChannelPart& part) { return std::span(part.answer.predicted); });

    m_alerts.clear();
    if (std::ranges::all_of(batch.parts, [](const ChannelPart* part) { return part->examination.alerts.empty(); })) {
        return;
    }
    for (std::size_t i = 0; i < batch.order.size(); ++i) {
        const auto [part, step] = batch.order[i];
        for (const auto& [ownStep, alert] : std::ranges::equal_range(part->examination.alerts, std::size_t{step}, {},
                                                                     &std::pair<std::size_t, Alert>::first)) {
            m_alerts.emplace_back(i, alert);
        }
    }
}

void MergedBatch::merge(const RoutedBatch& batch)
{
    mergeSteps(batch);
    mergeResults(batch);
    mergeFindings(batch);
}

AppliedBatch MergedBatch::applied(const RoutedBatch& batch, SourceId source) const
{
    const auto withReadings =
        std::ranges::find_if(batch.parts, [](const ChannelPart* part) { return !part->admitted.readings.empty(); });
    const ChannelPart& any = withReadings == batch.parts.end() ? *batch.parts.front() : **withReadings;
    const Findings& findings = any.examination.findings;
    return {.steps = m_steps,
            .batch = {m_headers, any.admitted.readings, any.admitted.windows},
            .results = m_results,
            .started = any.answer.started,
            .answered = any.answer.answered,
            .fleet = {},
            .predicted = m_predicted,
            .findings = {findings.columns, findings.predictorColumns, m_values, m_alerts, std::nullopt},
            .source = source,
            .places = m_places};
}

} // namespace tidemark
