#include "ui/models/preview_model.h"

#include "engine/formats/units/unit_text.h"
#include "ui/models/display_text.h"

#include <fmt/format.h>

#include <cmath>

namespace tidemark {
namespace {

QString readingsText(const Preview::Sample& row, const std::vector<Variable>& variables)
{
    QStringList texts;
    for (const double reading : row.readings) {
        texts << (std::isfinite(reading) ? readingText(reading) : PreviewModel::tr("missing"));
    }
    const auto variable = std::ranges::find(variables, row.variable, &Variable::name);
    const std::string unit = variable != variables.end() ? std::string(plainUnit(variable->unit)) : "";
    return QString::fromStdString(row.variable.empty() ? "" : row.variable + ": ") + texts.join("  ") +
           (row.count > row.readings.size() ? " …" : "") + QString::fromStdString(unit.empty() ? "" : ' ' + unit);
}

} // namespace

void PreviewModel::show(const Preview& preview)
{
    beginResetModel();
    m_rows = preview.rows;
    m_unit = QString::fromStdString(plainUnit(preview.layout.unit));
    m_variables = preview.layout.variables;
    endResetModel();
}

int PreviewModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int PreviewModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : Columns;
}

QVariant PreviewModel::data(const QModelIndex& index, int role) const
{
    if (role != Qt::DisplayRole || !index.isValid()) {
        return {};
    }
    const Preview::Sample& row = m_rows[index.row()];
    switch (index.column()) {
    case When:
        return row.time ? QString::fromStdString(formatTime(*row.time)).replace('T', ' ').chopped(1) : tr("none");
    case Station:
        return QString::fromStdString(row.station + (row.group.value_or("").empty() ? "" : " in " + *row.group));
    case Count:
        return countText(row.count);
    default:
        return readingsText(row, m_variables);
    }
}

QVariant PreviewModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (role != Qt::DisplayRole || orientation != Qt::Horizontal) {
        return {};
    }
    return QStringList{tr("Time (UTC)"), tr("Station"), tr("Count"),
                       m_unit.isEmpty() ? tr("Readings") : tr("Readings (%1)").arg(m_unit)}
        .value(section);
}

QString findingText(const Preview& preview)
{
    const Layout& layout = preview.layout;
    if (layout.format.empty()) {
        return {};
    }
    std::string text =
        fmt::format("{}{}; reading {}", layout.format, layout.details.empty() ? "" : " (" + layout.details + ')',
                    fmt::join(layout.values, ", "));
    text += layout.station.empty() ? "" : fmt::format("; station from {}", fmt::join(layout.station, ", "));
    text += layout.time.empty() ? "." : fmt::format("; time from {}.", fmt::join(layout.time, ", "));
    for (const std::vector<std::string>& notes : {preview.problems, layout.notes}) {
        for (const std::string& note : notes) {
            text += note.starts_with("warning") ? "\nW" + note.substr(1) + '.' : "\nNote: " + note + '.';
        }
    }
    return QString::fromStdString(text);
}

} // namespace tidemark
