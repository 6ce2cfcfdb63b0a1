#include "ui/panels/notice_bar.h"

#include "ui/plots/parts/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>

namespace tidemark {

NoticeBar::NoticeBar(Tone tone) : m_tone(tone), m_text(new QLabel), m_accept(new QPushButton)
{
    setObjectName("notice");
    m_text->setObjectName("noticeText");
    m_text->setTextFormat(Qt::PlainText);
    m_text->setWordWrap(true);
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_accept->setObjectName("acceptNotice");
    auto* const dismiss = new QPushButton(tr("Dismiss"));
    dismiss->setObjectName("dismissNotice");
    auto* const row = new QHBoxLayout(this);
    row->setContentsMargins(10, 3, 6, 3);
    row->addWidget(m_text, 1);
    row->addWidget(m_accept);
    row->addWidget(dismiss);
    connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
    connect(m_accept, &QPushButton::clicked, this, [this] {
        hide();
        std::exchange(m_act, nullptr)();
    });
    hide();
}

void NoticeBar::tell(const QString& text)
{
    offer(text, {}, nullptr);
}

void NoticeBar::offer(const QString& text, const QString& button, std::function<void()> act)
{
    m_text->setText(text);
    m_accept->setText(button);
    m_accept->setVisible(act != nullptr);
    m_act = std::move(act);
    show();
}

void NoticeBar::paintEvent(QPaintEvent* /*event*/)
{
    QPainter(this).fillRect(rect(),
                            themed(m_tone == Tone::Warning ? QColor(0xff, 0xe0, 0xa3) : QColor(0xd6, 0xe9, 0xf7)));
}

} // namespace tidemark
