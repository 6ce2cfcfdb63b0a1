#pragma once

#include "engine/index/sorted_index.h"

#include <map>
#include <vector>

namespace tidemark::test {

struct PlainUpdate {
    StationId station = 0;
    std::vector<float> readings;
};

/// The reference that indexes are tested against. It is as plain as possible, and sorts everything on every call.
class Oracle {
public:
    void apply(const PlainUpdate& update) { m_stations[update.station] = update.readings; }

    std::vector<Entry> entries() const;
    /// Empty if nothing is held.
    static std::vector<float> quantiles(const std::vector<Entry>& entries, const Quantiles& levels);

private:
    std::map<StationId, std::vector<float>> m_stations;
};

} // namespace tidemark::test
