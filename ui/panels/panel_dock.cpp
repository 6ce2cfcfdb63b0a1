#include "ui/panels/panel_dock.h"

#include "ui/plots/parts/theme.h"

#include <QBoxLayout>
#include <QPainter>

namespace tidemark {
namespace {

const QLatin1String dockSuffix("Dock");

class Grip final : public QWidget {
public:
    explicit Grip(QWidget* parent) : QWidget(parent)
    {
        setToolTip(tr("Drag to move this panel; double-click to float it."));
        setCursor(Qt::OpenHandCursor);
        hide();
    }

    QSize sizeHint() const override { return {40, 7}; }
    QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter painter(this);
        painter.fillRect(rect(), palette().base());
        painter.fillRect(width() / 2 - 16, 3, 32, 2, themed(QColor(0xb8, 0xbe, 0xc6)));
    }
};

} // namespace

PanelDock::PanelDock(const QString& name, const QString& title, QWidget* panel, QWidget* parent)
    : QDockWidget(title, parent), m_grip(new Grip(this))
{
    setObjectName(name + dockSuffix);
    setAccessibleName(title);
    auto* const holder = new QWidget;
    auto* const layout = new QVBoxLayout(holder);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(panel);
    setWidget(holder);
    setFocusProxy(panel);
    connect(this, &QDockWidget::visibilityChanged, panel, &QWidget::setVisible);
}

QString PanelDock::name() const
{
    return objectName().chopped(dockSuffix.size());
}

void PanelDock::setTabbed(bool tabbed)
{
    if (tabbed != (titleBarWidget() != nullptr)) {
        setTitleBarWidget(tabbed ? m_grip : nullptr);
        m_grip->setVisible(tabbed);
    }
}

/// Qt does not hide a dock that is behind another's tab, but moves it to negative coordinates.
bool PanelDock::isInFront() const
{
    return !isHidden() && (isFloating() || geometry().right() >= 0);
}

void PanelDock::bringToFront()
{
    show();
    raise();
}

} // namespace tidemark
