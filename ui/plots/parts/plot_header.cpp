#include "ui/plots/parts/plot_header.h"

#include "ui/plots/parts/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

namespace tidemark {
namespace {

QString unbroken(const QString& text)
{
    return text.toHtmlEscaped().replace(' ', "&nbsp;");
}

} // namespace

QString legendEntry(const QColor& colour, const QString& text)
{
    return QString("<span style='color:%1'>■</span>&nbsp;%2").arg(colour.name(), unbroken(text));
}

QString legendScale(const QString& low, const QString& high)
{
    constexpr int cells = 16;
    QString bar;
    for (int cell = 0; cell < cells; ++cell) {
        bar +=
            QString("<span style='background:%1'>&nbsp;</span>").arg(QColor(scaleColour(cell / (cells - 1.0))).name());
    }
    return unbroken(low + ' ') + bar + unbroken(' ' + high);
}

PlotHeader::PlotHeader() : m_row(new QHBoxLayout), m_legend(new QLabel), m_note(new QLabel)
{
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.92);
    setFont(small);
    m_legend->setObjectName("legend");
    m_legend->setTextFormat(Qt::RichText);
    m_note->setObjectName("note");
    m_note->setTextFormat(Qt::PlainText);
    m_note->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_note->hide();
    for (QLabel* const label : {m_legend, m_note}) {
        label->setWordWrap(true);
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    }
    m_legend->setForegroundRole(QPalette::Text);
    m_row->setSpacing(2);
    m_row->addWidget(m_legend, 1);
    auto* const layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 1, 2, 0);
    layout->setSpacing(0);
    layout->addLayout(m_row);
    layout->addWidget(m_note);
    m_legendTimer.setSingleShot(true);
    m_legendTimer.setInterval(std::chrono::milliseconds(250));
    connect(&m_legendTimer, &QTimer::timeout, this, &PlotHeader::showLegend);
}

void PlotHeader::setLegend(const QString& richText, bool atOnce)
{
    m_text = richText;
    if (atOnce || !m_legendTimer.isActive()) {
        showLegend();
    }
}

void PlotHeader::showLegend()
{
    if (m_text != m_legend->text()) {
        m_legend->setText(m_text);
        m_legendTimer.start();
    }
}

void PlotHeader::setNote(const QString& text, bool isError)
{
    if (text != m_note->text()) {
        m_note->setForegroundRole(isError ? errorRole : quietRole);
        m_note->setText(text);
        m_note->setVisible(!text.isEmpty());
    }
}

QString PlotHeader::note() const
{
    return m_note->text();
}

QToolButton* PlotHeader::addButton(const QString& name, const QString& text, const QString& toolTip)
{
    auto* const button = new QToolButton;
    button->setObjectName(name);
    button->setText(text);
    button->setToolTip(toolTip);
    button->setAccessibleName(toolTip);
    button->setAutoRaise(true);
    button->setFocusPolicy(Qt::NoFocus);
    button->setFixedHeight(fontMetrics().height() + 4);
    m_row->insertWidget(1, button, 0, Qt::AlignTop);
    return button;
}

} // namespace tidemark
