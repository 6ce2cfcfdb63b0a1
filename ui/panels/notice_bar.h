#pragma once

#include <QWidget>

#include <functional>

class QLabel;
class QPushButton;

namespace tidemark {

/// A bar across the window that tells something, or offers an action, without blocking the user.
class NoticeBar : public QWidget {
    Q_OBJECT

public:
    enum class Tone { Plain, Warning };

    explicit NoticeBar(Tone tone = Tone::Plain);

    /// Shows the bar until the user dismisses it.
    void tell(const QString& text);
    /// Shows the bar until the user accepts or dismisses the offer.
    void offer(const QString& text, const QString& button, std::function<void()> act);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Tone m_tone;
    QLabel* m_text;
    QPushButton* m_accept;
    std::function<void()> m_act;
};

} // namespace tidemark
