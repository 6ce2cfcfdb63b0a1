#pragma once

#include "engine/index/sorted_index.h"

#include <map>
#include <optional>
#include <vector>

namespace tidemark::test {

struct PlainUpdate {
    StationId station = 0;
    std::vector<float> readings;
};

struct WideUpdate {
    StationId station = 0;
    std::vector<double> readings;
    /// The same readings, if they come as a sliding window.
    std::optional<WindowView> window = std::nullopt;
};

/// The same numbers, except that from update `first` on, two updates of three have theirs moved up by one or two
/// doubles. Those need float64, and differ from the others only in their last bits.
std::vector<WideUpdate> withMoreDigits(std::span<const PlainUpdate> updates, std::size_t first);

/// Each update adds its readings to its station's last `length`, or empties them. Now and then one is left out, or
/// comes as a plain update, so that the next view does not follow what the station holds.
std::vector<WideUpdate> asSlidingWindows(std::span<const WideUpdate> updates, std::size_t length);

/// Lays updates out as a batch, which is wide only if a reading needs that. The gaps between the updates hold a value
/// that would spoil the results if it were read.
class PackedBatch {
public:
    explicit PackedBatch(std::span<const WideUpdate> updates);

    Batch batch() const { return {m_headers, m_readings, m_windows.empty() ? nullptr : m_windows.data()}; }

private:
    std::vector<UpdateHeader> m_headers;
    ReadingBuffer m_readings;
    std::vector<WindowView> m_windows;
};

/// The reference that indexes are tested against. It is as plain as possible, and sorts everything on every call.
class Oracle {
public:
    void apply(const PlainUpdate& update) { m_stations[update.station] = Readings(update.readings).values(); }
    void applyWide(const WideUpdate& update) { m_stations[update.station] = update.readings; }

    std::vector<Entry> entries() const;
    /// Both are empty if nothing is held.
    static std::vector<double> wideQuantiles(const std::vector<Entry>& entries, const Quantiles& levels);
    static std::vector<float> quantiles(const std::vector<Entry>& entries, const Quantiles& levels);

private:
    std::map<StationId, std::vector<double>> m_stations;
};

} // namespace tidemark::test
