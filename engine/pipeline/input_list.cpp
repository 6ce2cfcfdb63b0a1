#include "input_list.h"

#include <algorithm>

namespace tidemark {

Input* InputList::find(SourceId id)
{
    const auto found = std::ranges::find(m_inputs, id, [](const Input& input) { return input.runner->id(); });
    return found == m_inputs.end() ? nullptr : &*found;
}

void InputList::put(std::unique_ptr<SourceRunner> runner)
{
    if (Input* const old = find(runner->id())) {
        keepCountsOf(*old);
        *old = {std::move(runner), {}};
    } else {
        m_inputs.push_back({std::move(runner), {}});
    }
}

void InputList::remove(SourceId id)
{
    if (const Input* const old = find(id)) {
        keepCountsOf(*old);
        m_inputs.erase(m_inputs.begin() + (old - m_inputs.data()));
    }
}

void InputList::keepCountsOf(const Input& input)
{
    m_receivedByRemoved += input.runner->received();
    m_lossesOfRemoved += input.runner->losses();
}

bool InputList::done() const
{
    return std::ranges::all_of(m_inputs, [](const Input& input) { return input.runner->ended(); }) ||
           std::ranges::any_of(m_inputs, [](const Input& input) { return input.runner->failed(); });
}

bool InputList::anyLive() const
{
    return std::ranges::any_of(m_inputs,
                               [](const Input& input) { return input.runner->isLive() && !input.runner->ended(); });
}

bool InputList::anyHeldUp() const
{
    return std::ranges::any_of(m_inputs, [](const Input& input) {
        return input.runner->isLive() && (input.runner->paused() || !input.runner->feed().empty());
    });
}

std::vector<SourceStatus> InputList::statuses() const
{
    std::vector<SourceStatus> statuses(m_inputs.size());
    std::ranges::transform(m_inputs, statuses.begin(), [](const Input& input) { return input.runner->status(); });
    return statuses;
}

std::uint64_t InputList::received() const
{
    std::uint64_t received = m_receivedByRemoved;
    for (const Input& input : m_inputs) {
        received += input.runner->received();
    }
    return received;
}

Losses InputList::losses() const
{
    Losses losses = m_lossesOfRemoved;
    for (const Input& input : m_inputs) {
        losses += input.runner->losses();
    }
    return losses;
}

} // namespace tidemark
