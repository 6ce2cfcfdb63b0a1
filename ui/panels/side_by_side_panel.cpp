#include "ui/panels/side_by_side_panel.h"

#include "ui/panels/channel_boxes.h"
#include "ui/panels/plot_menu.h"
#include "ui/plots/parts/plot_header.h"
#include "ui/plots/parts/theme.h"
#include "ui/plots/plots.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QToolButton>

namespace tidemark {

SideBySidePanel::SideBySidePanel(Monitor& monitor)
    : m_monitor(monitor), m_boxes(new ChannelBoxes({}, {})), m_add(new QPushButton(tr("Add plot"))),
      m_advice(new QLabel(tr("Pick a variable and a group, and add a plot of it. The plots share their time axis. "
                             "Ctrl+M gives them the whole window."))),
      m_stack(new QVBoxLayout)
{
    setObjectName("sideBySide");
    setAccessibleDescription(tr("The quantiles of several variables and groups, on one time axis."));
    setFocusProxy(m_add);
    m_add->setObjectName("addPlot");
    m_add->setToolTip(tr("Up to %1 plots can be side by side.").arg(ChannelSelection::mostSideBySide));
    m_advice->setWordWrap(true);
    m_advice->setAlignment(Qt::AlignCenter);
    m_advice->setForegroundRole(quietRole);
    m_stack->setContentsMargins(0, 0, 0, 0);
    m_stack->setSpacing(1);
    m_stack->addWidget(m_advice);

    auto* const scrolled = new QScrollArea;
    scrolled->setAccessibleName(tr("Plots side by side"));
    scrolled->setFrameShape(QFrame::NoFrame);
    scrolled->setWidgetResizable(true);
    scrolled->setWidget(new QWidget);
    scrolled->widget()->setLayout(m_stack);
    auto* const top = new QHBoxLayout;
    top->addWidget(m_boxes);
    top->addWidget(m_add);
    top->addStretch();
    auto* const layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(2);
    layout->addLayout(top);
    layout->addWidget(scrolled, 1);

    connect(m_add, &QPushButton::clicked, this, [this] { m_monitor.channels().add(m_boxes->channel()); });
    connect(&monitor.channels(), &ChannelSelection::sideBySideChanged, this, &SideBySidePanel::updatePlots);
    connect(&monitor, &Monitor::frame, this, [this](const Snapshot& snapshot) { m_boxes->offer(snapshot); });
    updatePlots();
}

void SideBySidePanel::updatePlots()
{
    for (LivePlot* const plot : std::exchange(m_plots, {})) {
        plot->hide();
        plot->deleteLater(); // Its own button may have asked for this.
    }
    for (const ChannelName& channel : m_monitor.channels().sideBySide()) {
        m_stack->addWidget(m_plots.emplace_back(createPlot(channel)), 1);
    }
    m_advice->setVisible(m_plots.empty());
}

LivePlot* SideBySidePanel::createPlot(const ChannelName& channel)
{
    LivePlot* const plot = createSideBySidePlot(m_monitor.engine().settings().quantiles, channel);
    showFrom(m_monitor, *plot);
    connect(plot->header().addButton("removePlot", "✕", tr("Remove this plot")), &QToolButton::clicked, this,
            [this, channel] {
                m_add->setFocus();
                m_monitor.channels().remove(channel);
            });
    return plot;
}

} // namespace tidemark
