#pragma once

#include "ui/models/predictor/predictor_document.h"

#include <QMainWindow>

#include <functional>

class QLabel;

namespace tidemark {

class CodeView;
class MessageList;
class Monitor;
class NoticeBar;

/// A window in which the user writes a predictor and runs it. Opening a file never runs it. It deletes itself when it
/// is closed.
class PredictorEditor final : public QMainWindow {
    Q_OBJECT

public:
    using Next = std::function<void()>;

    /// It starts with the engine's predictor, or else with an example.
    PredictorEditor(Monitor& monitor, QWidget* parent);
    /// Unsaved text that the user was not asked about is kept as a draft.
    ~PredictorEditor() override;

    /// These two ask first if there is unsaved text, and call `next` unless the user cancels or something fails.
    void open(const QString& path, const Next& next = [] {});
    void closeAndThen(const Next& next);
    bool isUnsaved() const { return m_document.isUnsaved(); }

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    void createCentre();
    void createFileMenu(QToolBar& tools);
    void createRunMenu(QToolBar& tools);
    void createSearchMenu(QToolBar& tools);

    void askBeforeDropping(const Next& next);
    void replaceDocument(PredictorDocument document);
    void askToOpen();
    void save(const Next& next);
    void askToSave(const Next& next);
    void write(const QString& path, const Next& next);
    void checkDisk();
    void run();
    void showStatus();
    QString enginesPredictor() const;

    Monitor& m_monitor;
    PredictorDocument m_document;
    NoticeBar* m_notice;
    CodeView* m_code;
    MessageList* m_messages;
    QLabel* m_version = nullptr;
    QLabel* m_cost = nullptr;
    QLabel* m_way = nullptr;
    /// The actions that need the engine to have a predictor.
    QList<QAction*> m_needPredictor;
};

} // namespace tidemark
