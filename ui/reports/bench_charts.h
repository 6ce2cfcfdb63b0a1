#pragma once

#include "engine/bench/bench_report.h"
#include "ui/models/plot_data.h"

#include <QStringList>

namespace tidemark {

struct BenchSeries {
    enum class Look { Solid, Dashed, Floor };

    QString name;
    /// A method has the same colour in every chart.
    std::size_t colour = 0;
    Look look = Look::Solid;
    /// A floor has one value, which runs across the chart.
    Curve curve;
};

/// Values are on a logarithmic scale. So are keys, unless they number the categories.
struct BenchChart {
    QString title;
    QString keyLabel;
    QString valueLabel;
    QStringList categories;
    std::vector<BenchSeries> series;
};

std::vector<BenchChart> benchCharts(const BenchReport& report);

} // namespace tidemark
