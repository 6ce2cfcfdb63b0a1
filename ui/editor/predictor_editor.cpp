#include "ui/editor/predictor_editor.h"

#include "ui/dialogs/file_dialogs.h"
#include "ui/dialogs/question.h"
#include "ui/editor/code_view.h"
#include "ui/editor/message_list.h"
#include "ui/models/monitor.h"
#include "ui/models/predictor/predictor_examples.h"
#include "ui/models/predictor/predictor_run.h"
#include "ui/panels/notice_bar.h"
#include "ui/panels/tool_bar.h"
#include "ui/plots/parts/theme.h"

#include <QApplication>
#include <QCloseEvent>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QSplitter>
#include <QStyle>
#include <QToolBar>
#include <QToolButton>
#include <QVBoxLayout>

namespace tidemark {

PredictorEditor::PredictorEditor(Monitor& monitor, QWidget* parent)
    : QMainWindow(parent), m_monitor(monitor), m_notice(new NoticeBar(NoticeBar::Tone::Warning)), m_code(new CodeView),
      m_messages(new MessageList(*m_code, m_document))
{
    setObjectName("predictorEditor");
    setAttribute(Qt::WA_DeleteOnClose);
    createCentre();
    QToolBar* const tools = addFixedToolBar(*this, tr("Tools"));
    createFileMenu(*tools);
    createRunMenu(*tools);
    createSearchMenu(*tools);

    connect(m_code, &CodeView::textChanged, this, [this] {
        m_document.setText(m_code->contents());
        showStatus();
    });
    connect(m_messages, &MessageList::fileWanted, this,
            [this](const QString& path, int row) { open(path, [this, row] { m_messages->goToLineOf(row); }); });
    // Timers go on while the engine is busy and sends no frames, and this one is slow enough for figures to be read.
    auto* const ticks = new QTimer(this);
    connect(ticks, &QTimer::timeout, this, &PredictorEditor::checkDisk);
    connect(ticks, &QTimer::timeout, this, &PredictorEditor::showStatus);
    ticks->start(std::chrono::milliseconds(250));

    replaceDocument(PredictorDocument::fromExample(predictorExamples().value(0)));
    if (QFileInfo(enginesPredictor()).isFile()) {
        open(enginesPredictor());
    }
    if (const QString draft = PredictorDocument::takeDraft(); !draft.isEmpty()) {
        m_notice->offer(tr("Text that was unsaved when Tidemark ended is in %1").arg(draft), tr("Open"),
                        [this, draft] { open(draft); });
    }
}

PredictorEditor::~PredictorEditor()
{
    try {
        m_document.keepAsDraft();
    } catch (const std::exception& error) {
        qWarning("the predictor's unsaved text was not kept: %s", error.what());
    }
}

void PredictorEditor::createCentre()
{
    auto* const splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(m_code);
    splitter->addWidget(m_messages);
    splitter->setChildrenCollapsible(false);
    splitter->setStretchFactor(0, 1);
    splitter->setSizes({400, fontMetrics().lineSpacing() * 6});
    setCentralWidget(new QWidget);
    auto* const layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins(0, 0, 0, 4);
    layout->setSpacing(2);
    layout->addWidget(m_notice);
    layout->addWidget(splitter, 1);
    const auto addLabel = [layout](const QString& name) {
        auto* const label = new QLabel;
        label->setObjectName(name);
        label->setTextFormat(Qt::PlainText);
        label->setWordWrap(true);
        label->setContentsMargins(6, 0, 6, 0);
        label->setMinimumWidth(1); // A long path must not widen the window.
        layout->addWidget(label);
        return label;
    };
    m_version = addLabel("version");
    m_cost = addLabel("cost");
    m_way = addLabel("way");
    m_way->setForegroundRole(quietRole);
}

void PredictorEditor::createFileMenu(QToolBar& tools)
{
    QMenu* const file = menuBar()->addMenu(tr("&File"));
    QMenu* const examples = file->addMenu(style()->standardIcon(QStyle::SP_FileIcon), tr("&New from example"));
    examples->setObjectName("examples");
    for (const QString& name : predictorExamples()) {
        examples->addAction(name, this, [this, name] {
            askBeforeDropping([this, name] { replaceDocument(PredictorDocument::fromExample(name)); });
        });
    }
    QAction* const openFile = file->addAction(style()->standardIcon(QStyle::SP_DialogOpenButton), tr("&Open…"),
                                              QKeySequence::Open, this, &PredictorEditor::askToOpen);
    m_needPredictor << file->addAction(tr("Open the &running predictor"), this, [this] { open(enginesPredictor()); });
    QAction* const saveText = file->addAction(style()->standardIcon(QStyle::SP_DialogSaveButton), tr("&Save"),
                                              QKeySequence::Save, this, [this] { save([] {}); });
    file->addAction(tr("Save &as…"), tr("Ctrl+Shift+S"), this, [this] { askToSave([] {}); });
    file->addSeparator();
    file->addAction(tr("&Close"), tr("Ctrl+W"), this, &QWidget::close);

    tools.addActions({examples->menuAction(), openFile, saveText});
    auto* const button = static_cast<QToolButton*>(tools.widgetForAction(examples->menuAction()));
    button->setPopupMode(QToolButton::InstantPopup);
    addAction(QString(), QKeySequence::New, button, &QToolButton::showMenu);
}

void PredictorEditor::createRunMenu(QToolBar& tools)
{
    const auto icon = [this](QStyle::StandardPixmap shape) { return inTextColour(style()->standardIcon(shape)); };
    QMenu* const menu = menuBar()->addMenu(tr("&Predictor"));
    QAction* const start =
        menu->addAction(icon(QStyle::SP_MediaPlay), tr("&Run"), Qt::Key_F5, this, &PredictorEditor::run);
    start->setToolTip(tr("Save this file, and make it the engine's predictor (F5)"));
    QAction* const stop = menu->addAction(icon(QStyle::SP_MediaStop), tr("&Stop"), tr("Shift+F5"), this, [this] {
        attempt(this, tr("Stop"),
                [this] { stopPredictor(m_monitor.engine(), m_monitor.snapshot().prediction.settings); });
    });
    m_needPredictor << stop;
    tools.addSeparator();
    tools.addActions({start, stop});
}

void PredictorEditor::createSearchMenu(QToolBar& tools)
{
    auto* const field = new QLineEdit;
    field->setObjectName("find");
    field->setPlaceholderText(tr("Find (Ctrl+F)"));
    field->setAccessibleName(tr("Find"));
    field->setMaximumWidth(200);
    tools.addSeparator();
    tools.addWidget(field);
    const auto findNext = [this, field] {
        if (!m_code->findFirst(field->text(), false, false, false, true)) {
            QApplication::beep();
        }
    };
    connect(field, &QLineEdit::returnPressed, this, findNext);
    field->addAction(QString(), Qt::Key_Escape, m_code, qOverload<>(&QWidget::setFocus))
        ->setShortcutContext(Qt::WidgetShortcut);

    QMenu* const menu = menuBar()->addMenu(tr("&Go"));
    menu->addAction(tr("&Find"), QKeySequence::Find, field, [field] {
        field->setFocus();
        field->selectAll();
    });
    menu->addAction(tr("Find &next"), Qt::Key_F3, this, findNext);
    menu->addAction(tr("Next &message"), Qt::Key_F8, m_messages, &MessageList::goToNext);
    menu->addAction(tr("&Between text and messages"), Qt::Key_F6, this, [this] {
        m_code->hasFocus() && m_messages->isVisible() ? m_messages->setFocus() : m_code->setFocus();
    });
}

void PredictorEditor::askBeforeDropping(const Next& next)
{
    if (!m_document.isUnsaved()) {
        next();
        return;
    }
    askFirst(this, tr("Predictor"), tr("%1 has text that is not saved.").arg(m_document.name()),
             {{tr("Save"), [this, next] { save(next); }, true}, {tr("Discard"), next}});
}

void PredictorEditor::replaceDocument(PredictorDocument document)
{
    m_document = std::move(document);
    m_code->load(m_document, CodeView::Loading::NewDocument);
    m_code->setFocus();
    m_messages->markLines();
    m_notice->hide();
    showStatus();
}

void PredictorEditor::open(const QString& path, const Next& next)
{
    if (m_document.isAt(path)) {
        next();
        return;
    }
    askBeforeDropping([this, path, next] {
        attempt(this, tr("Open"), [&] {
            replaceDocument(PredictorDocument::fromFile(path));
            next();
        });
    });
}

void PredictorEditor::askToOpen()
{
    auto* const dialog = new QFileDialog(this, tr("Open a predictor"), QFileInfo(m_document.path()).path(),
                                         tr("CUDA source (*.cu *.cuh *.h);;All files (*)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& path) { open(path); });
    dialog->open();
}

void PredictorEditor::save(const Next& next)
{
    const auto overwrite = [this, next] { write(m_document.path(), next); };
    if (!m_document.canSaveInPlace()) {
        askToSave(next);
    } else if (m_document.hasChangedOnDisk()) {
        askFirst(this, tr("Save"), tr("Another program has changed %1.").arg(m_document.path()),
                 {{tr("Save as…"), [this, next] { askToSave(next); }, true}, {tr("Overwrite"), overwrite}});
    } else {
        attempt(this, tr("Save"), overwrite);
    }
}

void PredictorEditor::askToSave(const Next& next)
{
    const QFileInfo file(m_document.canSaveInPlace() ? m_document.path() : "my_" + m_document.name());
    askWhereToSave(this, tr("Save the predictor"), file.absoluteDir().filePath(file.completeBaseName()),
                   m_document.isHeader() ? file.suffix() : "cu",
                   [this, next](const QString& path) { write(path, next); });
}

void PredictorEditor::write(const QString& path, const Next& next)
{
    const bool renamed = !m_document.isAt(path);
    m_document.saveAs(path);
    if (renamed) {
        m_messages->markLines();
    }
    m_notice->hide();
    showStatus();
    next();
}

void PredictorEditor::checkDisk()
{
    const auto showReloaded = [this] {
        m_code->load(m_document, CodeView::Loading::SameDocument);
        m_messages->markLines();
        m_notice->tell(tr("This is %1 as another program has saved it. Ctrl+Z undoes that.").arg(m_document.name()));
    };
    switch (m_document.checkDisk()) {
    case PredictorDocument::DiskNews::None:
        break;
    case PredictorDocument::DiskNews::Reloaded:
        showReloaded();
        break;
    case PredictorDocument::DiskNews::Conflict:
        m_notice->offer(tr("Another program has changed %1.").arg(m_document.name()), tr("Load that version"),
                        [this, showReloaded] {
                            attempt(this, tr("Open"), [&] {
                                m_document = PredictorDocument::fromFile(m_document.path());
                                showReloaded();
                            });
                        });
        break;
    case PredictorDocument::DiskNews::Gone:
        m_notice->tell(tr("%1 has been removed. Save writes it again.").arg(m_document.name()));
        break;
    }
}

void PredictorEditor::run()
{
    const auto start = [this] {
        runPredictor(m_monitor.engine(), m_monitor.snapshot().prediction.settings, m_document);
    };
    // What runs must be the text that the user sees.
    if (m_document.path().isEmpty() || m_document.isUnsaved() || m_document.hasChangedOnDisk()) {
        save(start);
    } else {
        attempt(this, tr("Run"), start);
    }
}

QString PredictorEditor::enginesPredictor() const
{
    return QString::fromStdString(m_monitor.snapshot().prediction.settings.predictor);
}

void PredictorEditor::showStatus()
{
    const PredictionStatus& status = m_monitor.snapshot().prediction;
    const QString name = m_document.path().isEmpty() ? tr("New from %1").arg(m_document.name()) : m_document.name();
    setWindowTitle(tr("%1%2 — Predictor").arg(name, m_document.isUnsaved() ? "*" : ""));
    m_messages->display(status);
    m_version->setText(runningVersionText(status, m_document));
    m_version->setForegroundRole(status.predictorError.empty() || status.compiling ? QPalette::WindowText : errorRole);
    m_cost->setText(m_monitor.predictorCost().text());
    m_way->setText(QString::fromStdString(status.running.way));
    m_way->setVisible(!status.running.way.empty());
    for (QAction* const action : std::as_const(m_needPredictor)) {
        action->setEnabled(!status.settings.predictor.empty());
    }
}

void PredictorEditor::closeAndThen(const Next& next)
{
    askBeforeDropping([this, next] {
        m_document = {};
        close();
        next();
    });
}

void PredictorEditor::closeEvent(QCloseEvent* event)
{
    if (m_document.isUnsaved() && !qApp->isSavingSession()) {
        event->ignore();
        closeAndThen([] {});
    }
}

} // namespace tidemark
