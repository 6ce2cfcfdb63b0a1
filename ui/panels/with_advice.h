#pragma once

#include "ui/plots/parts/theme.h"

#include <QPaintEvent>
#include <QPainter>

#include <functional>

namespace tidemark {

/// An item view that says what to do while it has no rows.
template <class View>
class WithAdvice : public View {
public:
    explicit WithAdvice(std::function<QString()> advice) : m_advice(std::move(advice)) {}

    /// Call this when the advice may have changed.
    void refreshAdvice()
    {
        const QString text = this->model()->rowCount() == 0 ? m_advice() : QString();
        if (text != this->accessibleDescription()) {
            this->setAccessibleDescription(text);
            this->viewport()->update();
        }
    }

protected:
    void paintEvent(QPaintEvent* event) override
    {
        View::paintEvent(event);
        if (this->model()->rowCount() == 0) {
            QPainter painter(this->viewport());
            painter.setPen(this->palette().color(quietRole));
            painter.drawText(this->viewport()->rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap,
                             m_advice());
        }
    }

private:
    std::function<QString()> m_advice;
};

} // namespace tidemark
