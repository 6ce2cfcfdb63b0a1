#include "ui/workspace_control.h"

#include "engine/sources/inputs.h"
#include "ui/dashboard.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/dialogs/source_commands.h"
#include "ui/models/workspace/workspace_file.h"
#include "ui/models/workspace/workspace_json.h"
#include "ui/panels/notice_bar.h"
#include "ui/plots/parts/theme.h"
#include "ui/view_menu.h"

#include <QDateTime>
#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>

namespace tidemark {
namespace {

QString summaryOf(const Workspace& workspace)
{
    constexpr std::size_t mostNamed = 3;
    QStringList titles;
    for (const SourceSpec& source : std::span(workspace.sources).first(std::min(workspace.sources.size(), mostNamed))) {
        titles << QString::fromStdString(titleOf(source));
    }
    return titles.join(", ") + (workspace.sources.size() > mostNamed ? ", …" : "");
}

/// Standard input and other inherited descriptors cannot be opened again by a later run.
bool isTransient(const SourceSpec& source)
{
    return std::ranges::any_of(source.inputs, [](const std::string& input) {
        return input == "-" || input.starts_with("-?") || input.starts_with("/dev/fd/") || input == "/dev/stdin";
    });
}

} // namespace

WorkspaceControl::WorkspaceControl(Monitor& monitor, SourceCommands& commands, Dashboard& dashboard, NoticeBar& notice,
                                   QMainWindow& window)
    : QObject(&window), m_monitor(monitor), m_commands(commands), m_dashboard(dashboard), m_notice(notice),
      m_window(window)
{
    connect(&m_autosaveTimer, &QTimer::timeout, this, &WorkspaceControl::autosave);
}

EngineChoices WorkspaceControl::engineChoices() const
{
    const Snapshot& snapshot = m_monitor.snapshot();
    EngineSettings engine = m_monitor.engine().settings();
    engine.deadline = snapshot.totals.deadline ? std::optional(snapshot.totals.deadline->limit) : std::nullopt;
    engine.rosterFile = m_monitor.groups().rosterFile();
    engine.roster = m_monitor.groups().roster();
    engine.prediction = snapshot.prediction.settings;
    // A rule outlives the recording whose output it was on, but a workspace that has it could not be opened.
    std::erase_if(engine.prediction.rules, [&](const std::string& rule) {
        return !snapshot.prediction.settings.allowsRule(rule, engine.quantiles, snapshot.prediction.recordedOutputs);
    });
    return {engine, engine.quantiles, engine.prediction.forecast, engine.prediction.checks,
            engine.prediction.stationForecast};
}

Workspace WorkspaceControl::capture() const
{
    Workspace workspace{engineChoices(), {}, {}, m_monitor.groups().groups()};
    for (const SourceStatus& source : m_monitor.snapshot().sources) {
        workspace.sources.push_back(source.spec);
    }
    workspace.view.theme = currentTheme();
    workspace.view.localTime = m_monitor.view().localTime();
    workspace.view.stations = m_monitor.stations().userChoice();
    workspace.view.channel = m_monitor.channels().wanted();
    workspace.view.sideBySide = m_monitor.channels().sideBySide();
    workspace.view.size = m_window.size();
    m_dashboard.describe(workspace.view);
    return workspace;
}

void WorkspaceControl::adopt(const QString& path, const WorkspaceView& view)
{
    applyTheme(view.theme.value_or(currentTheme()));
    m_monitor.view().setLocalTime(view.localTime.value_or(m_monitor.view().localTime()));
    if (view.stations) {
        m_monitor.stations().expect(*view.stations);
    }
    m_monitor.channels().want(view.channel);
    m_monitor.channels().setSideBySide(view.sideBySide);
    if (view.size && !m_window.isMaximized() && !m_window.isFullScreen()) {
        resizeWithinScreen(m_window, *view.size);
    }
    m_dashboard.restore(view);
    m_notice.hide();
    setPath(path);
}

void WorkspaceControl::setPath(const QString& path)
{
    const QFileInfo file(path);
    m_path = file == QFileInfo(lastWorkspacePath()) ? QString() : file.absoluteFilePath();
    m_window.setWindowTitle(windowTitleFor(m_path.isEmpty() ? QString() : file.completeBaseName()));
}

void WorkspaceControl::open(const QString& path)
{
    attempt(&m_window, tr("Open workspace"), [&] {
        const Workspace workspace = loadWorkspace(path);
        const QStringList parts = untrustedParts(workspace);
        if (parts.isEmpty()) {
            apply(path, workspace);
            return;
        }
        auto* const question = new QMessageBox(
            QMessageBox::Warning, tr("Open workspace"),
            tr("This workspace would:\n\n%1\n\nOpen it only if you trust where it came from.").arg(parts.join('\n')),
            QMessageBox::Open | QMessageBox::Cancel, &m_window);
        question->setAttribute(Qt::WA_DeleteOnClose);
        question->setTextFormat(Qt::PlainText);
        question->setDefaultButton(QMessageBox::Cancel);
        connect(question->button(QMessageBox::Open), &QPushButton::clicked, this, [this, path, workspace] {
            trust(workspace);
            attempt(&m_window, tr("Open workspace"), [&] { apply(path, workspace); });
        });
        question->open();
    });
}

void WorkspaceControl::apply(const QString& path, const Workspace& workspace)
{
    // Everything that can throw comes first, so that a bad workspace changes nothing.
    const EngineSettings settings = settingsOf(workspace, true);
    for (const SourceSpec& source : workspace.sources) {
        std::ranges::for_each(splitByKind(source), createSource);
    }
    if (!fitsEngine(settings)) {
        openInNewWindow(path);
        return;
    }
    const QString losses = m_commands.whatStoppingLoses();
    if (losses.isEmpty()) {
        replaceAll(path, workspace, settings);
        return;
    }
    askFirst(&m_window, tr("Open workspace"), tr("In this window the workspace replaces all sources. %1").arg(losses),
             {{tr("Replace"), [this, path, workspace, settings] { replaceAll(path, workspace, settings); }},
              {tr("Open in a new window"), [this, path] { openInNewWindow(path); }, true}});
}

void WorkspaceControl::replaceAll(const QString& path, const Workspace& workspace, const EngineSettings& settings)
{
    m_monitor.engine().stopRecording();
    m_monitor.replaceSources({});
    Engine& engine = m_monitor.engine();
    engine.setExpiry(settings.expiry);
    engine.setDeadline(settings.deadline);
    engine.setPrediction(settings.prediction, settings.recordedOutputs);
    m_monitor.groups().setRoster(settings.rosterFile, settings.roster);
    m_monitor.groups().setGroups(workspace.groups);
    m_monitor.replaceSources(workspace.sources);
    adopt(path, workspace.view);
}

bool WorkspaceControl::fitsEngine(const EngineSettings& settings) const
{
    const EngineSettings& own = m_monitor.engine().settings();
    const BackendChoice inUse = m_monitor.engine().backend().onGpu ? BackendChoice::Cuda : BackendChoice::Cpu;
    return (settings.backend == BackendChoice::Auto || settings.backend == inUse) &&
           settings.quantiles == own.quantiles && settings.batchLimit == own.batchLimit &&
           settings.tuning == own.tuning && settings.memoryBytes == own.memoryBytes &&
           settings.precision == own.precision;
}

/// A running engine cannot change settings such as its backend and its quantiles, so those need a new process.
void WorkspaceControl::openInNewWindow(const QString& path)
{
    const Workspace workspace = loadWorkspace(path);
    if (workspace.engine.backend == BackendChoice::Cuda && !m_monitor.engine().backend().onGpu &&
        m_monitor.engine().settings().backend == BackendChoice::Auto) {
        throw std::runtime_error(path.toStdString() + " asks for the GPU, but " + m_monitor.engine().backend().reason +
                                 R"(. Set its "backend" to "auto", or open it with --backend auto.)");
    }
    m_commands.startWindow({{QFileInfo(path).absoluteFilePath()}});
    if (showsOnlyDemo() && !m_monitor.isRecording()) {
        m_window.close();
    }
}

void WorkspaceControl::askToOpen()
{
    auto* const dialog = new QFileDialog(&m_window, tr("Open workspace"), {}, QString("*.") + workspaceExtension);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, &WorkspaceControl::open);
    dialog->open();
}

void WorkspaceControl::save()
{
    if (m_path.isEmpty()) {
        askToSave();
    } else {
        attempt(&m_window, tr("Save workspace"), [this] { saveWorkspace(m_path, capture()); });
    }
}

void WorkspaceControl::askToSave()
{
    const QString name = m_path.isEmpty() ? "monitor" : QFileInfo(m_path).completeBaseName();
    askWhereToSave(&m_window, tr("Save workspace"), name, workspaceExtension, [this](const QString& chosen) {
        const QString path = isWorkspace(chosen.toStdString()) ? chosen : chosen + '.' + workspaceExtension;
        if (path != chosen && QFileInfo::exists(path)) {
            throw std::runtime_error(path.toStdString() + " exists; to replace it, choose it by that name");
        }
        saveWorkspace(path, capture());
        setPath(path);
    });
}

void WorkspaceControl::offerLast()
{
    const QString path = lastWorkspacePath();
    if (QFileInfo(path).size() == 0) {
        return;
    }
    try {
        const QString summary = summaryOf(loadWorkspace(path));
        m_notice.offer(summary.isEmpty() ? tr("Go on with the last workspace?")
                                         : tr("Go on with the last workspace: %1?").arg(summary),
                       tr("Restore"), [this, path] { open(path); });
    } catch (const std::runtime_error& error) {
        const QString aside = path + QDateTime::currentDateTime().toString(".yyyy-MM-dd-hhmmss");
        m_notice.offer(tr("The last workspace cannot be read, and none is kept until you mend it or set it aside. %1")
                           .arg(error.what()),
                       tr("Set it aside"), [this, path, aside] {
                           attempt(&m_window, tr("Workspace"), [&] {
                               if (!QFile::rename(path, aside)) {
                                   throw std::runtime_error("cannot rename " + path.toStdString());
                               }
                           });
                       });
    }
}

void WorkspaceControl::startAutosave()
{
    if (!isReviewWindow()) {
        m_autosaveTimer.start(std::chrono::minutes(1));
    }
}

bool WorkspaceControl::showsOnlyDemo() const
{
    return std::ranges::all_of(m_monitor.snapshot().sources,
                               [this](const SourceStatus& source) { return m_monitor.isDemo(source.id); });
}

void WorkspaceControl::autosave()
{
    const QString path = lastWorkspacePath();
    // A run that shows only the demonstration, a pipe or a bad file must not replace the user's last workspace.
    const bool worthKeeping = std::ranges::any_of(m_monitor.snapshot().sources, [this](const SourceStatus& source) {
        return !m_monitor.isDemo(source.id) && !isTransient(source.spec) &&
               (source.applied > 0 || source.state != SourceStatus::State::Failed);
    });
    if (!m_autosaveTimer.isActive() || m_monitor.snapshot().starting || (!worthKeeping && QFileInfo::exists(path))) {
        return;
    }
    Workspace workspace = capture();
    std::erase_if(workspace.sources, isTransient);
    if (const QByteArray json = toJson(workspace); std::exchange(m_autosaved, json) != json) {
        try {
            QFileInfo(path).dir().mkpath(".");
            saveWorkspace(path, workspace);
        } catch (const std::runtime_error& error) {
            qWarning("the workspace was not kept: %s", error.what());
        }
    }
}

} // namespace tidemark
