#pragma once

#include "source_spec.h"

#include <QDialog>
#include <QTimer>

class QLabel;
class QStackedWidget;

namespace tidemark {

class SourceForm;
class SpeedBox;

/// Describes a source. It checks the description as it is typed, and accepts only one that can be opened.
class SourceDialog : public QDialog {
    Q_OBJECT

public:
    SourceDialog(const QString& title, SourceSpec initial, QWidget* parent);

    /// Opens a dialog that deletes itself, and calls `onAccepted` if the user accepts it.
    static void ask(const QString& title, const SourceSpec& initial, QWidget* parent,
                    const std::function<void(const SourceSpec&)>& onAccepted);

    void accept() override;

private:
    SourceForm& form() const;
    void showForm(int index);
    /// Reads the fields into m_spec, and shows what was found or what is wrong.
    bool check();
    void copyCommand();

    SourceSpec m_spec;
    QStackedWidget* m_forms;
    SpeedBox* m_speed;
    QLabel* m_finding;
    QTimer m_checkSoon;
};

} // namespace tidemark
