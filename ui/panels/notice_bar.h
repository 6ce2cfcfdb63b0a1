#pragma once

#include <QWidget>

#include <functional>

class QLabel;
class QPushButton;

namespace tidemark {

/// A line across the window that offers something, and does not get in the way.
class NoticeBar : public QWidget {
    Q_OBJECT

public:
    enum class Tone { Plain, Warning };

    explicit NoticeBar(Tone tone = Tone::Plain);

    /// It goes when the offer is taken or dismissed.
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
