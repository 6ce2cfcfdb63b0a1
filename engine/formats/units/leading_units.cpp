#include "engine/formats/units/leading_units.h"

#include "engine/core/text.h"
#include "engine/formats/note_marks.h"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <set>

namespace tidemark {
namespace {

/// A unit, and the input that stated it.
struct Statement {
    Unit unit;
    std::string input;
};

std::string ofVariable(std::string_view variable)
{
    return variable.empty() ? "" : " of " + inQuotes(variable);
}

/// What one source has stated for one variable.
struct Statements {
    /// One for each quantity that it has had. Only doubtful units make that more than one.
    std::vector<Statement> leaders;
    /// Its first unit that is beyond doubt.
    std::optional<Statement> sure;
    std::set<std::uint8_t> told;
};

} // namespace

struct LeadingUnits::Seat {
    bool hasSpokenOf(std::string_view variable) const { return passed || stated.contains(variable); }

    bool holdsUpOthers(std::string_view variable) const
    {
        return !hasSpokenOf(variable) && (asking || !deadline || WallClock::now() < *deadline);
    }

    const Statements& statementsOf(std::string_view variable) const
    {
        static const Statements none;
        const auto found = stated.find(variable);
        return found != stated.end() ? found->second : none;
    }

    std::optional<Instant> deadline;
    bool passed = false;
    /// It has a unit, and is itself waiting for an earlier source.
    bool asking = false;
    std::map<std::string, Statements, std::less<>> stated;
};

struct LeadingUnits::Shared {
    std::optional<Statement> leaderOf(Quantity quantity, std::string_view variable) const
    {
        for (const auto& seat : seats) {
            for (const Statement& leader : seat->statementsOf(variable).leaders) {
                if (leader.unit.quantity() == quantity) {
                    return leader;
                }
            }
        }
        return std::nullopt;
    }

    void refuseOtherQuantity(Unit unit, std::string_view input, std::string_view variable) const
    {
        for (const auto& seat : seats) {
            if (const std::optional<Statement>& sure = seat->statementsOf(variable).sure;
                sure && sure->unit.quantity() != unit.quantity()) {
                const bool own = sure->input == input;
                throw UnitConflict(fmt::format("readings{} in {} cannot share an index with {} in {}, since those "
                                               "units do not convert; choose one "
                                               "quantity with {}--where",
                                               ofVariable(variable), unit.symbol(),
                                               own ? "its readings" : "those of " + sure->input, sure->unit.symbol(),
                                               variable.empty() ? "--value or " : ""));
            }
        }
    }

    std::mutex mutex;
    std::condition_variable changed;
    std::vector<std::shared_ptr<Seat>> seats;
};

LeadingUnits::LeadingUnits() : m_shared(std::make_shared<Shared>()) {}

UnitTurn LeadingUnits::join(std::optional<Duration> patience)
{
    const auto seat = std::make_shared<Seat>();
    if (patience) {
        seat->deadline = WallClock::now() + *patience;
    }
    const std::scoped_lock lock(m_shared->mutex);
    m_shared->seats.push_back(seat);
    return {m_shared, seat};
}

UnitTurn::UnitTurn() : UnitTurn(LeadingUnits().join()) {}

UnitTurn::UnitTurn(std::shared_ptr<LeadingUnits::Shared> shared, std::shared_ptr<Seat> seat)
    : m_shared(std::move(shared)), m_seat(std::move(seat))
{
}

UnitTurn UnitTurn::named(std::string input) const
{
    UnitTurn turn = *this;
    turn.m_input = std::move(input);
    return turn;
}

UnitTurn::Answer UnitTurn::settle(Unit unit, std::string_view input, const std::function<bool()>& stopping,
                                  std::string_view variable) const
{
    input = m_input.empty() ? input : m_input;
    std::unique_lock lock(m_shared->mutex);
    const auto mustWait = [this, variable] {
        const auto& seats = m_shared->seats;
        return !m_seat->hasSpokenOf(variable) &&
               std::any_of(seats.begin(), std::ranges::find(seats, m_seat),
                           [variable](const auto& seat) { return seat->holdsUpOthers(variable); });
    };
    m_seat->asking = true;
    for (bool stopped = false; !stopped && mustWait();) {
        m_shared->changed.wait_for(lock, std::chrono::milliseconds(50));
        lock.unlock();
        stopped = stopping();
        lock.lock();
    }
    m_seat->asking = false;
    Statements& own = m_seat->stated[std::string(variable)];
    m_shared->changed.notify_all();

    if (!unit.doubtful) {
        m_shared->refuseOtherQuantity(unit, input, variable);
        own.sure = own.sure.value_or(Statement{unit, std::string(input)});
    }
    const Statement leader =
        m_shared->leaderOf(unit.quantity(), variable).value_or(Statement{unit, std::string(input)});
    if (std::ranges::count(own.leaders, leader.unit, &Statement::unit) == 0) {
        own.leaders.push_back(leader);
    }
    if (leader.unit.number == unit.number || !own.told.insert(unit.number).second) {
        return {leader.unit, {}};
    }
    return {leader.unit,
            fmt::format("{}{} in {}{}{}, {}", unit.difference || leader.unit.difference ? "differences" : "readings",
                        ofVariable(variable), unit.symbol(), conversionMark, leader.unit.symbol(),
                        leader.input == input ? "its first unit" : "the unit of " + leader.input)};
}

void UnitTurn::pass() const
{
    const std::scoped_lock lock(m_shared->mutex);
    m_seat->passed = true;
    m_shared->changed.notify_all();
}

void UnitTurn::leave() const
{
    const std::scoped_lock lock(m_shared->mutex);
    m_seat->passed = true;
    std::erase(m_shared->seats, m_seat);
    m_shared->changed.notify_all();
}

Unit UnitTurn::unit(std::string_view variable) const
{
    const std::scoped_lock lock(m_shared->mutex);
    const Statements& own = m_seat->statementsOf(variable);
    const auto isSure = [&own](const Statement& leader) {
        return !own.sure || leader.unit.quantity() == own.sure->unit.quantity();
    };
    const auto found = std::ranges::find_if(own.leaders, isSure);
    return found != own.leaders.end() ? found->unit : Unit();
}

} // namespace tidemark
