#pragma once

#include "engine/sources/source_spec.h"

#include <QDialog>
#include <QTimer>

class QFormLayout;
class QLabel;
class QStackedWidget;
class QTableView;

namespace tidemark {

class PreviewModel;
class SourceForm;
class SpeedBox;

/// Lets the user describe a source. It checks the fields as they are typed, and accepts only a source that can be
/// opened.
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
    QTableView* createPreview();
    void fitToForm();
    /// Fills in what was chosen for the same header, unless the user has chosen something here.
    void applyRememberedChoice();
    /// Reads the fields into m_spec, and shows what was found or what is wrong.
    bool check();
    void copyCommand();

    SourceSpec m_spec;
    /// The same, but with all variables if it has several and the fields name none.
    SourceSpec m_settled;
    QStackedWidget* m_forms;
    SpeedBox* m_speed;
    QLabel* m_finding;
    QFormLayout* m_fields;
    PreviewModel* m_rows;
    QTableView* m_preview;
    std::vector<std::string> m_rememberedFor;
    ColumnChoice m_remembered;
    QTimer m_checkSoon;
};

} // namespace tidemark
