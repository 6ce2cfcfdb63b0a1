#pragma once

#include "engine/analysis/predictor/prelude/cpu/collectives.cuh"
#include "engine/analysis/predictor/prelude/cpu/intrinsics.cuh"
// CUDA's names come first.
#include "engine/analysis/predictor/prelude/keys.cuh"

#define TIDEMARK_NAME_OUTPUTS(names) inline constexpr char tidemarkOutputNames[] = names;

namespace tidemark_prelude {

/// It asks the host, until that has handed over the sorted array.
struct View {
    Value valueAt(unsigned rank) const
    {
        if (link->keys != nullptr) {
            return all().at(rank).value;
        }
        link->rank = rank;
        const unsigned long long key = rank == link->likelyRank ? link->likelyKey : ask(Request::ValueKey);
        return link->wide ? Value::of(readingOf(key)) : Value::of(readingOf(static_cast<unsigned>(key)));
    }

    unsigned stationAt(unsigned rank) const
    {
        link->rank = rank;
        return link->keys != nullptr ? all().at(rank).station : static_cast<unsigned>(ask(Request::Station));
    }

    unsigned countBelow(Limit limit) const
    {
        link->limit = __builtin_bit_cast(double, limit.bits());
        return link->keys != nullptr ? all().countBelow(limit) : static_cast<unsigned>(ask(Request::CountBelow));
    }

    double sum(unsigned first, unsigned end) const
    {
        constexpr unsigned fewEnoughToAdd = 256;
        if (link->keys != nullptr && end - first <= fewEnoughToAdd) {
            return all().sum(first, end);
        }
        link->rank = first;
        link->end = end;
        ask(Request::Sum);
        static_assert(sizeof link->sum == ExactSum::digits * sizeof(long long));
        ExactSum total{};
        memcpy(total.place, link->sum, sizeof link->sum);
        return total.rounded();
    }

    template <class Function>
    double sumOf(const Function& function) const
    {
        return all().sumOf(function);
    }

    template <class Function>
    Found greatest(const Function& function) const
    {
        return all().greatest(function);
    }

    static SortedKeys all()
    {
        if (link->keys == nullptr) {
            ask(Request::Keys);
        }
        return {link->keys, link->count, link->wide};
    }
};

} // namespace tidemark_prelude
