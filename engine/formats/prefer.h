#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace tidemark {

/// Keeps the candidates that pass the test, unless none does.
template <class Candidate, class Test>
void prefer(std::vector<Candidate>& candidates, Test test)
{
    if (candidates.size() > 1 && std::ranges::any_of(candidates, test)) {
        std::erase_if(candidates, std::not_fn(test));
    }
}

} // namespace tidemark
