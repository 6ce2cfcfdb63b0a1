#pragma once

#include <QString>

#include <functional>
#include <vector>

class QWidget;

namespace tidemark {

struct OfferedAnswer {
    QString text;
    std::function<void()> act;
    /// It loses nothing, so it is the default in the place of Cancel.
    bool harmless = false;
};

/// Asks before something is lost. It returns at once, so a signal can end the program while the question is open.
/// Cancel is added to the answers. What an answer throws is shown to the user.
void askFirst(QWidget* parent, const QString& title, const QString& text, const std::vector<OfferedAnswer>& answers);

} // namespace tidemark
