#pragma once

#include "tests/support/engine/scripted_source.h"

#include <map>
#include <mutex>

namespace tidemark::test {

/// The rows of each channel as text, with their findings.
using ChannelRows = std::map<std::string, Rows>;

/// Collects the rows by channel, and the alerts. Read them when the engine has stopped.
class ChannelLog final : public BatchObserver {
public:
    void applied(const AppliedBatch& applied) override
    {
        for (std::size_t i = 0; i < applied.steps.size(); ++i) {
            if (applied.steps[i].isUpdate()) {
                const std::string channel = applied.channelNameOf(i).text();
                const std::string row =
                    rowOf(applied.stationOf(i), applied.results.counts[i], applied.results.quantiles(i));
                const std::span<const double> found = applied.findings.row(i);
                rows[channel].push_back(found.empty() ? row : fmt::format("{} {}", row, fmt::join(found, ",")));
                inOrder.push_back(channel + ": " + rows[channel].back());
            }
        }
        for (const auto& [step, alert] : applied.findings.alerts) {
            alerted(alert);
        }
    }

    void alerted(const Alert& alert) override
    {
        for (const Alert::Case& one : alert.cases) {
            alerts.push_back(fmt::format("{}: {}: {} at {}", ChannelName{alert.variable, alert.group}.text(),
                                         alert.cause, one.station, toSeconds(one.time.time_since_epoch())));
        }
    }

    ChannelRows rows;
    Rows inOrder;
    Rows alerts;
};

inline std::string series(std::string_view station, std::string_view variable,
                          std::optional<std::string_view> group = std::nullopt)
{
    return SeriesName{station, variable, group}.packed();
}

/// Three variables of stations in three groups or in none. One variable starts late, and one needs float64 in the end.
/// With `moves`, stations change their groups now and then.
inline Script channelScript(std::size_t length, bool moves)
{
    const std::array<std::string, 4> groups = {"", "north", "south", "west"};
    std::mt19937 random(5);
    std::map<std::string, std::size_t> groupOf;
    Script script = randomScript(length);
    for (std::size_t i = 0; i < script.size(); ++i) {
        Scripted& update = script[i];
        std::size_t& group = groupOf.try_emplace(update.station, random() % groups.size()).first->second;
        group = moves && random() % 25 == 0 ? random() % groups.size() : group;
        const std::size_t variable = random() % (i < length / 3 ? 2 : 3);
        update.station = series(update.station, std::array{"wind", "waves", "heat"}.at(variable), groups.at(group));
        if (variable == 1 && i > length / 2 && random() % 50 == 0) {
            update.wide = {16'777'217.0, 3};
        }
    }
    return script;
}

/// The channel's updates, as a run on it alone gets them. No station may move.
inline Script aloneIn(const ChannelName& channel, const Script& script)
{
    Script own;
    for (const Scripted& update : script) {
        const SeriesName name = SeriesName::unpack(update.station);
        if (name.variable == channel.variable && (channel.group.empty() || name.group == channel.group)) {
            own.emplace_back(update).station = name.station;
        }
    }
    return own;
}

} // namespace tidemark::test
