#pragma once

#include "engine/analysis/examination.h"
#include "engine/pipeline/channels/channel.h"
#include "engine/pipeline/index_answer.h"

#include <deque>

namespace tidemark {

/// One channel's steps of a batch, with what each stage has made of them.
struct ChannelPart {
    Channel* channel = nullptr;
    ChannelView view;
    AdmittedBatch admitted;
    /// One for each step, unless the batch is plain.
    std::vector<StepPlace> places;
    IndexAnswer answer;
    Examination examination;

    /// As far as the stages have got.
    AppliedBatch applied(SourceId source) const
    {
        return {.steps = admitted.steps,
                .batch = admitted.batch(),
                .results = answer.results,
                .started = answer.started,
                .answered = answer.answered,
                .fleet = admitted.fleet,
                .medians = answer.medians,
                .predicted = answer.predicted,
                .findings = examination.findings,
                .source = source,
                .places = places};
    }
};

/// A source's steps, shared out among their channels. Reuse it, and it stops allocating.
class RoutedBatch {
public:
    /// Where a step has gone.
    struct Turn {
        ChannelPart* part = nullptr;
        std::uint32_t step = 0;
    };

    void clear()
    {
        parts.clear();
        order.clear();
        m_used = {};
        updates = taken = 0;
    }

    ChannelPart& addPart(Channel& channel)
    {
        const std::size_t pool = channel.isGroup() ? 1 : 0;
        std::size_t& used = m_used.at(pool);
        ChannelPart& part = used < m_pools.at(pool).size() ? m_pools.at(pool)[used] : m_pools.at(pool).emplace_back();
        ++used;
        part.channel = &channel;
        part.view = {channel.id, &channel.name, {}};
        part.places.clear();
        parts.push_back(&part);
        return part;
    }

    std::size_t steps() const { return isPlain ? parts.front()->admitted.steps.size() : order.size(); }

    /// How many steps it has kept room for.
    std::size_t capacity() const
    {
        std::size_t all = 0;
        for (const std::deque<ChannelPart>& pool : m_pools) {
            for (const ChannelPart& part : pool) {
                all += part.admitted.steps.capacity();
            }
        }
        return all;
    }

    /// A plain batch has one part, which is channel 0's, and no `order`.
    bool isPlain = true;
    std::vector<ChannelPart*> parts;
    /// All parts' steps in the order in which they were admitted.
    std::vector<Turn> order;
    /// These two are as in AdmittedBatch.
    std::size_t updates = 0;
    std::size_t taken = 0;
    /// The readings of a station that moves to another group.
    ReadingBuffer moved;

private:
    /// The whole fleets' parts are far longer than the groups', so each kind is reused for its like.
    std::array<std::deque<ChannelPart>, 2> m_pools;
    std::array<std::size_t, 2> m_used = {};
};

} // namespace tidemark
