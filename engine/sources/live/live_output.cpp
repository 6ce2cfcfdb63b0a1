#include "engine/sources/live/live_output.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

std::size_t alignedFor(Width width, std::size_t offset)
{
    return width == Width::Wide ? offset + offset % sizeof(double) : offset; // Every offset suits a float.
}

/// Returns where they now lie.
const void* appendAligned(std::vector<char>& bytes, Readings readings)
{
    const std::size_t start = alignedFor(readings.width(), bytes.size());
    bytes.resize(start);
    bytes.insert(bytes.end(), readings.bytes().begin(), readings.bytes().end());
    return bytes.data() + start;
}

} // namespace

void GatheredUpdates::add(const SeriesName& series, std::optional<Time> time, Readings values, bool inPlace)
{
    if (series.isPlain()) {
        names += series.station;
    } else {
        series.appendPackedTo(names);
    }
    nameEnds.push_back(names.size());
    updates.push_back({.time = time.value_or(Time()),
                       .count = static_cast<std::uint32_t>(values.size()),
                       .stampedOnArrival = !time,
                       .width = values.width(),
                       .received = inPlace ? values.bytes().data() : nullptr});
    if (!inPlace) {
        appendAligned(readings, values);
    }
}

void GatheredUpdates::clear()
{
    nameEnds.clear();
    identities.clear();
    marks.clear();
    updates.clear();
    names.clear();
    readings.clear();
    bytes = 0;
}

LiveOutput::LiveOutput(SourceOutput& output, std::string title, std::string advice, ColumnChoice choice)
    : m_title(std::move(title)), m_choice(std::move(choice)), m_slidingWindowLength(m_choice.window.value_or(0)),
      m_unitTurn(output.unitTurn()), m_output(output)
{
    m_info.advice = std::move(advice);
}

bool LiveOutput::stopping()
{
    if (const std::unique_lock lock(m_mutex, std::try_to_lock); lock && m_output.stopping()) {
        m_stopping = true;
    }
    return m_stopping;
}

void LiveOutput::deliver(GatheredUpdates& gathered)
{
    std::unique_lock lock(m_mutex);
    m_output.report(ReceivedBytes{gathered.bytes});
    if (m_delivered == 0 && !gathered.updates.empty()) {
        m_unitTurn.pass();
    }
    m_output.renumberStations();
    if (!gathered.marks.empty()) {
        m_output.mark(gathered.marks);
    }
    if (hasSlidingWindow()) {
        m_slidingWindows.setLimits(m_output.limits());
    }
    std::size_t nameStart = 0;
    std::size_t readingsEnd = 0;
    for (std::size_t i = 0; i < gathered.updates.size(); ++i) {
        SourceStep& update = gathered.updates[i];
        const std::string_view name =
            std::string_view(gathered.names).substr(nameStart, gathered.nameEnds[i] - nameStart);
        nameStart = gathered.nameEnds[i];
        if (update.received == nullptr) {
            const std::size_t start = alignedFor(update.width, readingsEnd);
            update.received = gathered.readings.data() + start;
            readingsEnd = start + update.count * bytesPerReading(update.width);
        }
        // Arrival times must not go back, though other threads deliver too and the machine's clock can be set back.
        m_lastArrival = std::max(m_lastArrival, gathered.arrivalTime);
        if (update.stampedOnArrival) {
            update.time = update.position = m_lastArrival;
        }
        update.station = m_output.station(name);
        if (update.kind == StepKind::Reset) {
            m_slidingWindows = {};
            if (Resumption* const resumption = m_output.resumption()) {
                resumption->series.clear();
            }
            m_slidingWindows.setLimits(m_output.limits());
        }
        if (hasSlidingWindow()) {
            passThroughSlidingWindow(update, withoutGroup(name), gathered.identities[i], gathered.arrived);
        }
    }
    m_stopping = m_stopping || m_output.stopping();
    m_delivered += gathered.updates.size();
    if (hasSlidingWindow()) {
        sendWindows(gathered.arrived);
    } else {
        m_output.sendReceivedInTurn(gathered.updates, gathered.arrived, [&lock] { lock.unlock(); });
    }
}

void LiveOutput::passThroughSlidingWindow(SourceStep update, std::string_view name, std::size_t identity,
                                          Instant arrived)
{
    Readings readings = update.receivedReadings();
    const bool wasReadBefore = update.order == Order::ReadBefore;
    if (!wasReadBefore) {
        restoreWindow(name);
    }
    // The engine will drop an update that is stamped further ahead, so it must not enter the sliding window.
    if (update.time <= m_lastArrival + furthestAhead) {
        const std::optional<Time> time = update.stampedOnArrival ? std::nullopt : std::optional(update.time);
        const SlidingWindows::Result window = m_slidingWindows.add(
            {name, time, {&identity, 1}, readings, m_lastArrival, update.marks.catchingUp}, m_slidingWindowLength);
        readings = window.readings;
        update.order = wasReadBefore ? update.order : window.order;
        if (window.view != nullptr) {
            sendWindows(arrived);
            update.received = readings.bytes().data();
            update.width = readings.width();
            update.count = static_cast<std::uint32_t>(readings.size());
            m_output.sendReceivedWindow(update, *window.view, arrived);
            return;
        }
    }
    // The updates so far point into m_slidingReadings, so they are sent before it grows.
    if (const std::size_t bytes = readings.bytes().size();
        alignedFor(readings.width(), m_slidingReadings.size()) + bytes > m_slidingReadings.capacity()) {
        sendWindows(arrived);
        m_slidingReadings.reserve(std::max(bytes, std::size_t{1} << 20));
    }
    update.received = appendAligned(m_slidingReadings, readings);
    update.width = readings.width();
    update.count = static_cast<std::uint32_t>(readings.size());
    m_slidingUpdates.push_back(update);
}

void LiveOutput::restoreWindow(std::string_view name)
{
    if (Resumption* const resumption = m_output.resumption(); resumption != nullptr && !resumption->series.empty()) {
        if (const auto saved = resumption->series.extract(std::string(name)); saved && !saved.mapped().values.empty()) {
            m_slidingWindows.restore(name, saved.mapped(), m_slidingWindowLength);
        }
    }
}

void LiveOutput::sendWindows(Instant arrived)
{
    m_output.sendReceived(m_slidingUpdates, arrived);
    m_slidingUpdates.clear();
    m_slidingReadings.clear();
}

void LiveOutput::describe(const Layout& layout)
{
    const std::scoped_lock lock(m_mutex);
    for (const std::string& note : layout.notes) {
        if (std::ranges::count(m_info.layout.notes, note) == 0) {
            m_output.report(SourceNote{m_title + ": " + note});
        }
    }
    Layout before = std::exchange(m_info.layout, layout);
    if (!m_choice.variables.empty()) {
        m_info.layout.values = std::move(before.values);
        m_info.layout.variables = std::move(before.variables);
        std::ranges::for_each(layout.variables, [this](const Variable& variable) { list(variable); });
    }
    takeLeadingUnit();
    m_output.report(m_info);
}

void LiveOutput::describeVariable(const Variable& variable)
{
    const std::scoped_lock lock(m_mutex);
    if (list(variable)) {
        takeLeadingUnit();
        m_output.report(m_info);
    }
}

/// True if that changes the layout. The engine refuses the variables that are past the limit.
bool LiveOutput::list(const Variable& variable)
{
    std::vector<Variable>& variables = m_info.layout.variables;
    if (const auto known = std::ranges::find(variables, variable.name, &Variable::name); known != variables.end()) {
        const bool getsUnit = known->unit.empty() && !variable.unit.empty();
        known->unit = getsUnit ? variable.unit : known->unit;
        return getsUnit;
    }
    if (variables.size() == maxVariables) {
        return false;
    }
    variables.push_back(variable);
    m_info.layout.values.push_back(variable.name);
    return true;
}

void LiveOutput::requireAgreement(const Row& row)
{
    const std::scoped_lock lock(m_mutex);
    m_statedVariables.requireAgreement(row.variable, row.statedVariable);
}

void LiveOutput::describeUnit()
{
    const std::scoped_lock lock(m_mutex);
    if (takeLeadingUnit()) {
        m_output.report(m_info);
    }
}

/// True if that changes the layout.
bool LiveOutput::takeLeadingUnit()
{
    const auto take = [this](std::string& stated, std::string_view variable) {
        const Unit unit = m_unitTurn.unit(variable);
        return unit && std::exchange(stated, unit.symbol()) != unit.symbol();
    };
    bool changed = take(m_info.layout.unit, {});
    for (Variable& variable : m_info.layout.variables) {
        changed = take(variable.unit, variable.name) || changed;
    }
    return changed;
}

void LiveOutput::report(const SourceEvent& event)
{
    const std::scoped_lock lock(m_mutex);
    m_output.report(event);
}

void LiveOutput::dropped(std::uint64_t updates, const std::string& cause)
{
    const std::scoped_lock lock(m_mutex);
    m_output.report(LostUpdates{updates});
    m_output.report(LinkEvent{LinkEventKind::Trouble, cause});
}

void LiveOutput::reportLink(LinkEventKind kind, const std::string& text)
{
    const std::scoped_lock lock(m_mutex);
    if (kind != LinkEventKind::Up) {
        m_isDown = m_isDown || kind == LinkEventKind::Down;
        m_output.report(LinkEvent{kind, text});
        return;
    }
    const bool wasDown = std::exchange(m_isDown, false);
    if (!std::exchange(m_wasUp, true)) {
        m_output.report(m_info);
        m_output.report(LinkEvent{kind, text});
    } else if (wasDown) {
        m_output.report(LinkEvent{kind, text.starts_with("connected") ? "re" + text : "reconnected, and " + text});
    }
}

void LiveOutput::fail(std::exception_ptr failure)
{
    m_stopping = true;
    const std::scoped_lock lock(m_mutex);
    m_failure = m_failure ? m_failure : std::move(failure);
}

void LiveOutput::rethrowFailure() const
{
    const std::scoped_lock lock(m_mutex);
    if (m_failure) {
        std::rethrow_exception(m_failure);
    }
}

} // namespace tidemark
