#include "cpu_index.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

/// A pass costs about as much as this many lone updates, since both walk the whole index.
constexpr std::size_t shortestPass = 6;

/// Copies the keys of all other stations. It may write one key past those it keeps.
EntryKey* copyWithout(StationId station, const EntryKey* first, const EntryKey* last, EntryKey* out)
{
    for (; first != last; ++first) {
        const EntryKey key = *first;
        *out = key;
        out += stationOf(key) != station ? 1 : 0;
    }
    return out;
}

} // namespace

CpuIndex::CpuIndex(const Quantiles& quantiles) : SortedIndex(quantiles), m_pass(quantiles)
{
    m_keys.prepare(0, m_footprint);
}

std::vector<Entry> CpuIndex::entries()
{
    return entriesOf({m_keys.data(), size()});
}

TransferShares CpuIndex::run(const IndexWork& work)
{
    for (std::size_t done = 0; done < work.size();) {
        const auto rest = work.batch.updates.subspan(done);
        const std::size_t length = rest.size() < shortestPass ? 1 : PassPlan::lengthOfPass(rest);
        if (length == 1) {
            applyLone(work.slice(done, 1));
        } else {
            applyPass(work.slice(done, length));
        }
        std::swap(m_keys, m_spare);
        done += length;
    }
    return {};
}

std::span<const EntryKey> CpuIndex::sortFresh(const Batch& batch, bool tagged)
{
    std::size_t count = 0;
    for (const UpdateHeader& update : batch.updates) {
        count += update.count;
    }
    EntryKey* const keys = m_fresh.prepare(count, m_footprint);
    EntryKey* out = keys;
    std::uint32_t tag = 0;
    for (const UpdateHeader& update : batch.updates) {
        tag += tagged ? 1 : 0;
        out = std::ranges::transform(batch.readingsOf(update), out, [station = update.station, tag](float value) {
                  return makeKey(value, station, tag);
              }).out;
    }
    m_sort(keys, count, hwy::SortAscending());
    *out = endKey;
    return {keys, count};
}

void CpuIndex::applyLone(const IndexWork& work)
{
    const StationId station = work.batch.updates[0].station;
    const std::uint32_t held = work.heldAfter[0];
    const EntryKey* in = m_keys.data();
    const EntryKey* const end = in + work.heldBefore;
    EntryKey* const keys = m_spare.prepare(held, m_footprint);
    EntryKey* out = keys;
    for (const EntryKey key : sortFresh(work.batch, false)) {
        const EntryKey* const stop = std::lower_bound(in, end, key);
        out = copyWithout(station, std::exchange(in, stop), stop, out);
        *out++ = key;
    }
    copyWithout(station, in, end, out);

    for (std::size_t q = 0; held > 0 && q < quantiles().size(); ++q) {
        work.values[q] = valueOf(keys[quantiles().rank(q, held)]);
    }
}

void CpuIndex::applyPass(const IndexWork& work)
{
    m_keys.data()[work.heldBefore] = endKey;
    m_pass.run(work, stationCount(), m_keys.data(), sortFresh(work.batch, true),
               m_spare.prepare(work.heldAfter.back(), m_footprint));
}

} // namespace tidemark
