#include "ui/models/station_table.h"

#include "engine/pipeline/caught_fault.h"
#include "ui/models/alerts_model.h"
#include "ui/models/csv_table.h"
#include "ui/models/display_text.h"
#include "ui/models/source_filters.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

/// Limits how often the rows are ranked and sorted again. A new search or sort order does not wait for it.
constexpr TimeBudget::Limits refreshLimits{.share = 0.09, .shortestPeriod = 150ms};

struct Heading {
    const char* title;
    const char* meaning;
};

constexpr std::array<Heading, stationColumns> headings = {{
    {"Station", "Click a row to select it alone; tick it, or Ctrl+click, to add it."},
    {"Age", "Since its last update, by the data's clock. A stale station's age is coloured."},
    {"Rate", "Its updates of late, in data time."},
    {"n", "The readings that it holds."},
    {"Median", "Of its readings."},
    {"Pctl", "The percentile of its median among all stations' medians."},
    {"Flags", "The checks that flag it now. A station on the roster that has not reported is missing."},
    {"Name", "What the roster calls it."},
    {"Group", "The group that it is checked against."},
}};

QString cellText(const StationRows::Figures& figures, StationColumn column)
{
    switch (column) {
    case StationColumn::Age:
        return ageText(figures.ageSeconds);
    case StationColumn::Rate:
        return rateText(figures.updatesPerSecond);
    case StationColumn::Readings:
        return std::isnan(figures.ageSeconds) ? QString() : countText(figures.readings);
    case StationColumn::Median:
        return readingText(figures.median);
    case StationColumn::Percentile:
        return std::isnan(figures.percentile) ? QString() : QString::number(figures.percentile, 'f', 0);
    default:
        return figures.missing ? StationTable::tr("missing") : flagsText(figures.flags);
    }
}

} // namespace

StationTable::StationTable(StationSelection& stations, const Clock& clock)
    : m_stations(stations), m_clock(clock), m_budget(refreshLimits)
{
    m_retry.setSingleShot(true);
    m_retry.setInterval(50ms);
    connect(&m_retry, &QTimer::timeout, this, &StationTable::refresh);
    connect(&stations, &StationSelection::chosenChanged, this, &StationTable::emitAllChanged);
}

void StationTable::update(const Snapshot& snapshot)
{
    m_outdated = std::exchange(m_silence, snapshot.silence.dataTime) != snapshot.silence.dataTime || m_outdated;
    m_outdated = std::exchange(m_expected.group, snapshot.channel.group) != snapshot.channel.group || m_outdated;
    if (const QString filter = filterText(snapshot.sources); std::exchange(m_sourceFilter, filter) != filter) {
        emit restrictionChanged();
    }
    if (!snapshot.forgottenStations.empty()) {
        m_stations.forget(snapshot.forgottenStations);
    }

    const std::size_t size = snapshot.stationsKept + snapshot.newStations.size() - snapshot.forgottenStations.size();
    const bool namesChanged = std::exchange(m_fleetSize, size) != size || !snapshot.newStations.empty();
    if (namesChanged || !snapshot.rows.empty()) {
        m_changes.emplace_back(snapshot);
        m_outdated = true;
    }
    if (namesChanged && m_rows->figures.size() < StationSelection::mostChosen) {
        m_budget = TimeBudget(refreshLimits); // The first stations show at once.
    }
    refresh();
}

void StationTable::setRoster(std::shared_ptr<const Roster> roster, std::shared_ptr<const Roster> inEffect)
{
    m_outdated = m_outdated || roster || m_expected.roster;
    m_expected.roster = std::move(roster);
    m_expected.inEffect = std::move(inEffect);
    refresh();
}

void StationTable::setPaused(bool paused)
{
    m_paused = paused;
    emit restrictionChanged();
    refresh();
}

void StationTable::search(const QString& text)
{
    m_query.search = text.trimmed();
    refresh();
}

void StationTable::sort(int column, Qt::SortOrder order)
{
    m_query.sortBy = column < 0 ? std::nullopt : std::optional(static_cast<StationColumn>(column));
    m_query.descending = order == Qt::DescendingOrder;
    refresh();
}

void StationTable::refresh()
{
    const bool rebuild = m_outdated && !m_paused;
    if (m_working || (m_query == m_queryShown && !rebuild && m_changes.empty())) {
        return;
    }
    if (m_query == m_queryShown && !m_budget.isDue(m_clock.now())) {
        m_retry.start();
        return;
    }
    m_outdated = m_outdated && !rebuild;
    m_working = true;
    constexpr std::size_t mostAtOnce = 5000;
    const bool atOnce = std::max({m_fleetSize, m_rows->figures.size(),
                                  m_expected.roster ? m_expected.roster->stations.size() : 0}) <= mostAtOnce;
    auto work = [this, changes = std::exchange(m_changes, {}), rows = m_rows, query = m_query, silence = m_silence,
                 expected = m_expected, rebuild, atOnce]() mutable {
        const Instant start = m_clock.now();
        std::vector<StationId> order;
        const std::exception_ptr fault = faultIn([&] {
            for (const StationLedger::Changes& each : changes) {
                m_ledger.add(each);
            }
            rows = rebuild ? m_ledger.currentRows(silence, expected) : rows;
            order = matchingStations(*rows, query);
        });
        QMetaObject::invokeMethod(
            this,
            [this, rows, order = std::move(order), fault, start, end = m_clock.now()]() mutable {
                m_budget.spent(start, end);
                m_working = false;
                if (fault) {
                    m_ledger = {};
                    emit failed(QString::fromStdString(causeOf(fault)));
                } else {
                    show(rows, std::move(order));
                }
            },
            atOnce ? Qt::DirectConnection : Qt::QueuedConnection);
    };
    m_queryShown = m_query;
    atOnce ? work() : m_worker.start(std::move(work));
}

void StationTable::show(const std::shared_ptr<const StationRows>& rows, std::vector<StationId> order)
{
    const int before = rowCount();
    const auto after = static_cast<int>(order.size());
    if (after < before) {
        beginRemoveRows({}, after, before - 1);
        m_order.resize(after);
        endRemoveRows();
    }
    std::copy_n(order.begin(), m_order.size(), m_order.begin());
    const bool isNew = std::exchange(m_rows, rows) != rows;
    emitAllChanged();
    if (after > before) {
        beginInsertRows({}, before, after - 1);
        m_order = std::move(order);
        endInsertRows();
    }
    if (isNew) {
        emit rowsChanged();
    }
    emit restrictionChanged();
    refresh();
}

QString StationTable::restrictionText() const
{
    QStringList lines;
    if (!m_queryShown.search.isEmpty()) {
        lines
            << tr("The search shows %1 of %2.").arg(countText(m_order.size()), countText(m_rows->stations, "station"));
    }
    if (!m_sourceFilter.isEmpty()) {
        lines << m_sourceFilter + '.';
    }
    if (m_paused) {
        lines << tr("The view is paused, so these figures are old.");
    }
    return lines.join('\n');
}

void StationTable::emitAllChanged()
{
    if (!m_order.empty()) {
        emit dataChanged(index(0, 0), index(rowCount() - 1, stationColumns - 1));
    }
}

int StationTable::rowOf(const QString& name) const
{
    const auto found = std::ranges::find_if(m_order, [&](StationId id) { return (*m_rows->names)[id] == name; });
    return found == m_order.end() ? -1 : static_cast<int>(found - m_order.begin());
}

QByteArray StationTable::csv() const
{
    QStringList columns = {"station", "age_s", "updates_per_s", "readings", "median", "percentile", "flags"};
    const bool hasTexts = !m_rows->fullNames.empty() || !m_rows->groups.empty();
    if (hasTexts) {
        columns << "name" << "group";
    }
    CsvTable table(columns);
    for (const StationId id : m_order) {
        const StationRows::Figures& figures = m_rows->figures[id];
        table.text((*m_rows->names)[id]).number(figures.ageSeconds).number(figures.updatesPerSecond);
        table.number(figures.readings)
            .reading(figures.median)
            .number(figures.percentile)
            .text(cellText(figures, StationColumn::Flags));
        if (hasTexts) {
            table.text(m_rows->textIn(StationColumn::FullName, id)).text(m_rows->textIn(StationColumn::Group, id));
        }
    }
    return table.bytes();
}

int StationTable::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_order.size());
}

int StationTable::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : stationColumns;
}

QVariant StationTable::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= stationColumns) {
        return {};
    }
    if (role == Qt::ToolTipRole || role == Qt::AccessibleDescriptionRole) {
        return headings[section].meaning;
    }
    return role == Qt::DisplayRole ? headings[section].title : QVariant();
}

QVariant StationTable::data(const QModelIndex& index, int role) const
{
    if (!index.isValid()) {
        return {};
    }
    const auto column = static_cast<StationColumn>(index.column());
    const bool isText = column == StationColumn::Name || column >= StationColumn::Flags;
    const auto text = [&] {
        const StationId id = m_order[index.row()];
        return isText && column != StationColumn::Flags ? m_rows->textIn(column, id)
                                                        : cellText(m_rows->figures[id], column);
    };
    const auto place = [&] { return m_stations.placeOf(nameAt(index.row()).toStdString()); };
    switch (role) {
    case Qt::DisplayRole:
        return text();
    case Qt::ToolTipRole:
        return isText && !text().isEmpty() ? plainToolTip(text()) : QVariant();
    case Qt::TextAlignmentRole:
        return static_cast<int>((isText ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    case Qt::CheckStateRole:
        return column == StationColumn::Name ? QVariant(place() ? Qt::Checked : Qt::Unchecked) : QVariant();
    case staleRole:
        return m_rows->figures[m_order[index.row()]].stale;
    case placeRole:
        return place() ? QVariant(static_cast<int>(*place())) : QVariant();
    default:
        return {};
    }
}

bool StationTable::setData(const QModelIndex& index, const QVariant& value, int role)
{
    if (role != Qt::CheckStateRole || !index.isValid()) {
        return false;
    }
    m_stations.setChosen(nameAt(index.row()).toStdString(), value.toInt() == Qt::Checked);
    return true;
}

Qt::ItemFlags StationTable::flags(const QModelIndex& index) const
{
    return QAbstractTableModel::flags(index) | (index.column() == 0 ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

} // namespace tidemark
