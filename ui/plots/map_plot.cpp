#include "ui/plots/plots.h"

#include "ui/models/alerts_model.h"
#include "ui/models/csv_table.h"
#include "ui/models/display_text.h"
#include "ui/models/map_layout.h"
#include "ui/models/station_table.h"
#include "ui/plots/parts/outline_tool.h"
#include "ui/plots/parts/plot_canvas.h"
#include "ui/plots/parts/plot_header.h"
#include "ui/plots/parts/station_marks.h"
#include "ui/plots/parts/theme.h"

#include <QToolButton>

#include <numbers>

namespace tidemark {
namespace {

class DegreeTicker final : public QCPAxisTicker {
public:
    explicit DegreeTicker(QString (*text)(double)) : m_text(text) {}

protected:
    /// Ticks are spaced by a divisor of 360°, so that they are round on both sides of the date line.
    double getTickStep(const QCPRange& range) override
    {
        const double step = QCPAxisTicker::getTickStep(range);
        return step > 10 ? pickClosest(step, {15, 20, 30, 45, 60, 90, 180, step > 360 ? step : 360}) : step;
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override
    {
        return m_text(tick);
    }

private:
    QString (*m_text)(double);
};

class MapPlot final : public LivePlot {
public:
    MapPlot(const StationTable& table, StationSelection& stations, OutlineTool& outlines)
        : LivePlot("mapPlot", tr("Map")), m_table(table), m_stations(stations), m_outlines(outlines)
    {
        setAccessibleDescription(tr("The stations by position, coloured by their medians. Click one to select it, or "
                                    "Ctrl+click to add it. A cross is a flag, a stale station is faded, and a square "
                                    "is a missing one."));
        canvas().moveBothAxes();
        plot().xAxis->setTicker(QSharedPointer<DegreeTicker>::create(longitudeText));
        plot().yAxis->setTicker(QSharedPointer<DegreeTicker>::create(latitudeText));
        canvas().addPainting("main", [this](QCPPainter& painter) { drawSites(painter); });
        connect(&canvas(), &PlotCanvas::clicked, this, &MapPlot::pick);
        connect(&table, &StationTable::rowsChanged, this, &MapPlot::refresh);
        connect(&stations, &StationSelection::chosenChanged, this, &MapPlot::refresh);
        addOutlineTool();
    }

    void display(const Snapshot& snapshot) override
    {
        QString message;
        if (m_table.rows()->sites.empty()) {
            message = snapshot.totals.stations == 0
                          ? emptyText(snapshot)
                          : tr("These stations have no positions. They show here when the input has columns named lat "
                               "and lon, or latitude and longitude, or when a roster has them.");
        }
        if (!changed(m_shown,
                     {m_table.rows(), m_stations.chosen(), m_stations.places(), message, valueLabel(snapshot)})) {
            return;
        }
        m_rows = m_table.rows();
        m_layout = MapLayout(*m_rows);
        m_unit = valueLabel(snapshot);
        m_selected.clear();
        const QStringList names = toQt(m_stations.chosen());
        for (const StationRows::Site& site : m_rows->sites) {
            if (const qsizetype at = names.indexOf(nameOf(site)); at >= 0) {
                m_selected.emplace_back(m_stations.places()[at], &site);
            }
        }
        m_drawButton->setVisible(!m_rows->sites.empty());
        if (m_rows->sites.empty()) {
            m_outlines.setDrawing(false);
        }
        setAutoKeyRange(m_layout.longitudes() ? std::optional(withMargin(*m_layout.longitudes())) : std::nullopt);
        redraw(message);
    }

    QByteArray csv() const override
    {
        CsvTable table({"station", "latitude", "longitude", "median"});
        for (const StationRows::Site& site : m_rows->sites) {
            if (QRectF(canvas().axisRect()->rect()).contains(pixelOf(site))) {
                table.text(nameOf(site)).number(site.location.latitude).number(site.location.longitude);
                table.reading(figuresOf(site).median);
            }
        }
        return table.bytes();
    }

protected:
    std::optional<Interval> autoValueRange() override { return withMargin(m_layout.latitudes().value_or(Interval())); }

    void fitToAxes() override
    {
        m_drawn.clear();
        if (!m_rows->sites.empty()) {
            keepAspectRatio();
            chooseDrawn();
        }
    }

    QStringList legendEntries() const override
    {
        const Interval& scale = m_layout.scale();
        const std::size_t placed = m_rows->sites.size();
        const auto stale =
            std::ranges::count_if(m_rows->sites, [this](const auto& site) { return figuresOf(site).stale; });
        QString stations = (placed < m_rows->stations ? tr("%1 of ").arg(countText(placed)) : "") +
                           countText(m_rows->stations, "station") +
                           (stale > 0 ? tr(", %1 stale").arg(countText(stale)) : "") +
                           (m_rows->missing > 0 ? tr(", %1 missing").arg(countText(m_rows->missing)) : "");
        return {legendScale(scaledText(scale.lower, scale.size(), 4),
                            scaledText(scale.upper, scale.size(), 4) + ", " + m_unit),
                stations.replace(' ', "&nbsp;")};
    }

    Readout readoutAt(const QPointF& pixel, bool /*hasMouse*/) const override
    {
        const StationRows::Site* const site = siteAt(pixel);
        const double north = site != nullptr ? site->location.latitude : canvas().yAxis->pixelToCoord(pixel.y());
        const double east = site != nullptr ? site->location.longitude : canvas().xAxis->pixelToCoord(pixel.x());
        const double perDegree = canvas().xAxis->range().size() > 1 ? 100 : 1e5;
        Readout readout = {{latitudeText(std::round(north * perDegree) / perDegree) + ' ' +
                            longitudeText(std::round(east * perDegree) / perDegree)}};
        if (site != nullptr) {
            const StationRows::Figures& figures = figuresOf(*site);
            readout << ReadoutLine{legendName(nameOf(*site).toStdString(), fontMetrics()) + ": " +
                                       (figures.readings > 0 ? readingText(figures.median) : tr("no readings")) + ' ' +
                                       flagsText(figures.flags),
                                   colourOf(*site)};
            for (const StationColumn column : {StationColumn::FullName, StationColumn::Group}) {
                if (const QString text = m_rows->textIn(column, site->station); !text.isEmpty()) {
                    readout << ReadoutLine{legendName(text.toStdString(), fontMetrics())};
                }
            }
            if (figures.missing) {
                readout << ReadoutLine{tr("missing: it has not reported")};
            }
            if (figures.stale) {
                readout << ReadoutLine{tr("stale: silent for %1").arg(ageText(figures.ageSeconds))};
            }
        }
        return readout;
    }

private:
    static constexpr int cellPixels = 3;

    void addOutlineTool()
    {
        m_outlines.attach(canvas());
        m_drawButton =
            header().addButton("drawGroup", tr("Draw group"), tr("Draw an outline around stations (Ctrl+G)"));
        m_drawButton->setCheckable(true);
        m_drawButton->hide();
        connect(m_drawButton, &QToolButton::clicked, &m_outlines, &OutlineTool::setDrawing);
        connect(&m_outlines, &OutlineTool::drawingChanged, this, [this](bool drawing) {
            m_drawButton->setChecked(drawing);
            setNote(drawing ? tr("Click the corners. Enter ends, Backspace undoes one, Esc cancels.") : QString());
        });
    }

    static Interval withMargin(const Interval& degrees)
    {
        const double margin = degrees.size() > 0 ? degrees.size() * 0.06 : 1;
        return {degrees.lower - margin, degrees.upper + margin};
    }

    const QString& nameOf(const StationRows::Site& site) const { return (*m_rows->names)[site.station]; }
    const StationRows::Figures& figuresOf(const StationRows::Site& site) const { return m_rows->figures[site.station]; }

    QPointF pixelOf(const StationRows::Site& site) const
    {
        return {canvas().xAxis->coordToPixel(m_layout.eastOf(site.location)),
                canvas().yAxis->coordToPixel(site.location.latitude)};
    }

    QColor colourOf(const StationRows::Site& site) const
    {
        const double median = figuresOf(site).median;
        const Interval& scale = m_layout.scale();
        if (std::isnan(median)) {
            return palette().base().color();
        }
        QColor colour = scaleColour((median - scale.lower) / scale.size());
        colour.setAlpha(figuresOf(site).stale ? 60 : 255);
        return colour;
    }

    /// Widens one axis until distances have the same scale in both directions at the fleet's middle latitude.
    void keepAspectRatio()
    {
        const Interval latitudes = m_layout.latitudes().value_or(Interval());
        const double across = std::max(std::cos((latitudes.lower + latitudes.upper) * std::numbers::pi / 360), 0.2);
        const QRect area = plot().axisRect()->rect();
        const double excess =
            plot().xAxis->range().size() * across * area.height() / (plot().yAxis->range().size() * area.width());
        if (area.isValid()) {
            excess > 1 ? plot().yAxis->scaleRange(excess) : plot().xAxis->scaleRange(1 / excess);
        }
    }

    /// Where sites fall within a few pixels of each other, only one is drawn: a flagged one if there is any, and of
    /// those the one with the most extreme median.
    void chooseDrawn()
    {
        const QRect area = plot().axisRect()->rect();
        const std::size_t columns = std::max(area.width(), 0) / cellPixels + 1;
        std::vector<const StationRows::Site*> cells(columns * (std::max(area.height(), 0) / cellPixels + 1));
        const auto extremeness = [this](const StationRows::Site* site) {
            return site == nullptr ? std::pair(false, -2.0F)
                                   : std::pair(figuresOf(*site).flags != 0,
                                               std::fmax(std::abs(figuresOf(*site).percentile - 50), -1.0F));
        };
        for (const StationRows::Site& site : m_rows->sites) {
            if (const QPointF at = pixelOf(site); QRectF(area).contains(at)) {
                const StationRows::Site*& cell =
                    cells[static_cast<std::size_t>(at.y() - area.top()) / cellPixels * columns +
                          static_cast<std::size_t>(at.x() - area.left()) / cellPixels];
                cell = extremeness(&site) > extremeness(cell) ? &site : cell;
            }
        }
        std::erase(cells, nullptr);
        m_drawn.assign(cells.begin(), cells.end());
    }

    void drawSites(QCPPainter& painter) const
    {
        constexpr std::size_t mostDiscs = 1000;
        const double radius = m_drawn.size() > 100 ? 3 : 4.5;
        QColor rim = palette().color(quietRole);
        rim.setAlpha(140);
        painter.setAntialiasing(m_drawn.size() <= mostDiscs);
        painter.setPen(QPen(rim, 0));
        for (const StationRows::Site* const site : m_drawn) {
            if (figuresOf(*site).missing) {
                painter.save();
                painter.setPen(QPen(palette().color(attentionRole), 0));
                painter.setBrush(Qt::NoBrush);
                painter.drawRect(QRectF(pixelOf(*site) - QPointF(radius, radius), QSizeF(radius, radius) * 2));
                painter.restore();
            } else if (m_drawn.size() > mostDiscs) {
                painter.fillRect(QRect(pixelOf(*site).toPoint() - QPoint(2, 2), QSize(4, 4)), colourOf(*site));
            } else {
                painter.setBrush(colourOf(*site));
                painter.drawEllipse(pixelOf(*site), radius, radius);
            }
        }
        painter.setPen(QPen(palette().color(errorRole), 0));
        for (std::size_t crosses = 0; const StationRows::Site* const site : m_drawn) {
            if (const QPointF at = pixelOf(*site); figuresOf(*site).flags != 0) {
                painter.setAntialiasing(++crosses <= mostDiscs);
                painter.drawLine(at + QPointF(-5, -5), at + QPointF(5, 5));
                painter.drawLine(at + QPointF(-5, 5), at + QPointF(5, -5));
            }
        }
        painter.setAntialiasing(true);
        for (const auto& [place, site] : m_selected) {
            painter.setPen(QPen(themed(plotColour(place)), 2.5));
            painter.setBrush(colourOf(*site));
            painter.drawEllipse(pixelOf(*site), radius + 3, radius + 3);
        }
    }

    const StationRows::Site* siteAt(const QPointF& pixel) const
    {
        constexpr double reach = 10;
        const auto distance = [&](const StationRows::Site* site) { return QLineF(pixel, pixelOf(*site)).length(); };
        const auto nearest = std::ranges::min_element(m_drawn, {}, distance);
        return nearest != m_drawn.end() && distance(*nearest) <= reach ? *nearest : nullptr;
    }

    void pick(const QPointF& pixel, Qt::KeyboardModifiers modifiers)
    {
        if (m_outlines.isDrawing()) {
            m_outlines.addCorner(pixel);
        } else if (const StationRows::Site* const site = siteAt(pixel)) {
            const std::string name = nameOf(*site).toStdString();
            modifiers.testFlag(Qt::ControlModifier) ? m_stations.setChosen(name, !m_stations.placeOf(name))
                                                    : m_stations.chooseOnly({name});
        }
    }

    const StationTable& m_table;
    StationSelection& m_stations;
    OutlineTool& m_outlines;
    QToolButton* m_drawButton = nullptr;
    std::shared_ptr<const StationRows> m_rows = std::make_shared<StationRows>();
    MapLayout m_layout;
    QString m_unit;
    /// These two point into `m_rows`.
    std::vector<const StationRows::Site*> m_drawn;
    std::vector<std::pair<std::size_t, const StationRows::Site*>> m_selected;
    std::optional<std::tuple<std::shared_ptr<const StationRows>, StationSelection::Names, std::vector<std::size_t>,
                             QString, QString>>
        m_shown;
};

} // namespace

LivePlot* createMapPlot(const StationTable& table, StationSelection& stations, OutlineTool& outlines)
{
    return new MapPlot(table, stations, outlines);
}

} // namespace tidemark
