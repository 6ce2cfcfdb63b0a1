#include "ui/dialogs/source_commands.h"

#include "engine/sources/inputs.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/dialogs/source_dialog.h"
#include "ui/models/display_text.h"
#include "ui/models/source_filters.h"
#include "ui/models/sources/all_variables.h"
#include "ui/models/workspace/stored_choices.h"

namespace tidemark {
namespace {

QString shownTitle(const SourceSpec& spec)
{
    return QString::fromStdString(titleOf(spec));
}

QString shownLabel(const SourceVariable& variable)
{
    return variable.names.empty() ? SourceCommands::tr("another variable") : QString::fromStdString(variable.label());
}

QString restartWarning(const SourceStatus& source)
{
    return SourceCommands::tr("%1 is live. A restart loses its stations and their history for good.")
        .arg(shownTitle(source.spec));
}

/// The sources, with `spec` in the place of the one that has this id, and all reading these columns.
std::vector<SourceSpec> allReading(const ColumnNames& values, const std::vector<SourceStatus>& sources, SourceId id,
                                   const SourceSpec& spec)
{
    std::vector<SourceSpec> specs;
    for (const SourceStatus& source : sources) {
        specs.push_back(source.id == id ? spec : source.spec);
        specs.back().columns.values = values;
    }
    return specs;
}

} // namespace

SourceCommands::SourceCommands(Monitor& monitor, QWidget& window, StartWindow startWindow)
    : QObject(&window), m_monitor(monitor), m_window(window), m_startWindow(std::move(startWindow))
{
}

void SourceCommands::open(const SourceSpec& spec)
{
    // The inputs of one command line are opened before the window shows any source, and are meant to play together.
    const bool together = m_monitor.snapshot().sources.empty() && !m_monitor.recordedVariable();
    const auto play = [this, together](const SourceSpec& checked) {
        attempt(&m_window, tr("Open"), [&] {
            if (together) {
                m_monitor.add(checked);
                m_monitor.view().backToLive();
            } else {
                openChecked(checked);
            }
        });
    };
    try {
        const SourceSpec settled = withAllVariablesIfSeveral(spec);
        std::ranges::for_each(splitByKind(settled), inspect);
        play(settled);
    } catch (const std::exception&) {
        SourceDialog::ask(tr("Open"), spec, &m_window, play);
    }
}

void SourceCommands::openChecked(const SourceSpec& spec)
{
    if (!m_monitor.recordedVariable() && std::ranges::none_of(m_monitor.usersSources(), isWatched)) {
        m_monitor.open(spec);
    } else if (isLive(spec)) {
        add(spec);
    } else {
        openInNewWindow(spec);
    }
}

void SourceCommands::openInNewWindow(const SourceSpec& spec)
{
    startWindow(windowFor(spec, m_monitor.engine().settings()));
    emit openedInNewWindow(shownTitle(spec));
}

void SourceCommands::askToAdd()
{
    SourceDialog::ask(tr("Add source"), {}, &m_window, [this](const SourceSpec& spec) { add(spec); });
}

void SourceCommands::add(const SourceSpec& spec)
{
    attempt(&m_window, tr("Add source"), [&] {
        const SourceChange change(spec, nullptr, m_monitor.usersSources(), m_monitor.recordedVariable());
        const QStringList warnings = warningsAbout(change, spec);
        if (warnings.isEmpty()) {
            m_monitor.add(spec);
            return;
        }
        std::vector<OfferedAnswer> answers = answersFor(change, tr("Add here"), [this, spec] { m_monitor.add(spec); });
        answers.push_back({tr("Open in a new window"), [this, spec] { openInNewWindow(spec); }, true});
        askFirst(&m_window, tr("Add source"), warnings.join("\n\n"), answers);
    });
}

void SourceCommands::askToEdit(SourceId id)
{
    if (const SourceStatus* const source = m_monitor.source(id)) {
        SourceDialog::ask(tr("Edit source"), source->spec, &m_window,
                          [this, id](const SourceSpec& spec) { edit(id, spec); });
    }
}

void SourceCommands::edit(SourceId id, const SourceSpec& spec)
{
    const SourceStatus* const source = m_monitor.source(id);
    if (source == nullptr) {
        return;
    }
    SourceSpec oldAtNewSpeed = source->spec;
    oldAtNewSpeed.speed = spec.speed;
    if (spec == oldAtNewSpeed && source->state != SourceStatus::State::Failed) {
        m_monitor.engine().setSpeed(id, spec.speed);
    } else {
        attempt(&m_window, tr("Change source"), [&] { askToRestart(*source, spec); });
    }
}

void SourceCommands::restart(SourceId id)
{
    if (const SourceStatus* const source = m_monitor.source(id)) {
        attempt(&m_window, tr("Restart source"), [&] { askToRestart(*source, source->spec); });
    }
}

void SourceCommands::askToRestart(const SourceStatus& source, const SourceSpec& spec)
{
    const std::vector<SourceStatus> all = m_monitor.usersSources();
    std::vector<SourceStatus> others = all;
    std::erase_if(others, [&](const SourceStatus& other) { return other.id == source.id; });
    const SourceChange change(spec, &source, others, m_monitor.recordedVariable());
    const bool newColumns = spec.columns != source.spec.columns;
    const auto restartIt = [this, id = source.id, spec, variable = change.withOld, newColumns] {
        m_monitor.restart(id, spec, variable);
        if (newColumns && !isLive(spec)) {
            rememberChoice(spec);
        }
    };

    QStringList warnings = warningsAbout(change, spec);
    if (change.withOld == VariableMatch::Different && !others.empty()) {
        warnings << tr("The plots, the forecast and the checks start over for all sources.");
    }
    if (hasLiveData(source)) {
        warnings.prepend(restartWarning(source));
    }
    if (warnings.isEmpty()) {
        restartIt();
        return;
    }
    const QString verb = change.pooledWith
                             ? tr("Pool them")
                             : (change.withOld == VariableMatch::Different ? tr("Switch") : tr("Restart"));
    std::vector<OfferedAnswer> answers = answersFor(change, verb, restartIt);
    if (change.pooledWith && change.othersCanFollow) {
        answers.push_back({m_monitor.isRecording() ? tr("Stop recording and switch all") : tr("Switch all sources"),
                           [this, specs = allReading(change.variable.names, all, source.id, spec)] {
                               m_monitor.engine().stopRecording();
                               m_monitor.replaceSources(specs);
                           }});
    }
    askFirst(&m_window, tr("Restart source"), warnings.join("\n\n"), answers);
}

QStringList SourceCommands::warningsAbout(const SourceChange& change, const SourceSpec& spec) const
{
    QStringList warnings;
    if (change.mixesLiveAndPlayed) {
        warnings << tr("%1 would put live and played data into one fleet. Stations of the same name would replace each "
                       "other's readings, and all would share one clock.")
                        .arg(shownTitle(spec));
    }
    if (change.pooledWith) {
        warnings
            << tr("%1 would read %2, while another source reads %3. The quantiles would be those of both together.")
                   .arg(shownTitle(spec), shownLabel(change.variable), shownLabel(*change.pooledWith));
    }
    if (change.withRecording == VariableMatch::Different) {
        warnings << tr("The recording %1 holds %2, so it cannot go on with %3.")
                        .arg(recordingName(), shownLabel(*m_monitor.recordedVariable()), shownLabel(change.variable));
    } else if (change.withRecording == VariableMatch::Unknown) {
        warnings << tr("The recording %1 should go on only if %2 reads the variable that it holds.")
                        .arg(recordingName(), shownTitle(spec));
    } else if (!warnings.isEmpty() && m_monitor.isRecording()) {
        warnings << tr("The recording %1 would hold both.").arg(recordingName());
    }
    return warnings;
}

std::vector<OfferedAnswer> SourceCommands::answersFor(const SourceChange& change, const QString& verb,
                                                      const std::function<void()>& act)
{
    std::vector<OfferedAnswer> answers;
    if (change.withRecording != VariableMatch::Same) {
        answers.push_back({tr("Stop recording and %1").arg(verb.toLower()), [this, act] {
                               m_monitor.engine().stopRecording();
                               act();
                           }});
    }
    if (change.withRecording != VariableMatch::Different) {
        answers.push_back({verb, act});
    }
    return answers;
}

void SourceCommands::remove(SourceId id)
{
    const SourceStatus* const source = m_monitor.source(id);
    if (source == nullptr) {
        return;
    }
    const auto removeIt = [this, id] { m_monitor.engine().removeSource(id); };
    if (m_monitor.isDemo(id) && !m_monitor.isRecording()) {
        removeIt();
        return;
    }
    const QString question = hasLiveData(*source)
                                 ? tr("Remove %1? It is live, so its stations and their history are lost for good.")
                                 : tr("Remove %1 and its stations?");
    askFirst(&m_window, tr("Remove source"), question.arg(shownTitle(source->spec)), {{tr("Remove"), removeIt}});
}

void SourceCommands::clearFilters()
{
    for (const SourceStatus& source : m_monitor.usersSources()) {
        SourceSpec spec = withoutFilters(source.spec);
        if (spec == source.spec) {
            continue;
        }
        // The value's column may have been the only one left, once the filter had taken its own.
        const Layout& layout = source.info.layout;
        if (spec.columns.values.empty() && !spec.columns.wide && layout.values.size() == 1 &&
            layout.values.front() != "value" && layout.values.front() != "values" &&
            std::ranges::count(layout.columns, layout.values.front()) > 0) {
            spec.columns.values = layout.values;
        }
        edit(source.id, spec);
    }
}

QString SourceCommands::whatStoppingLoses() const
{
    QStringList losses;
    if (m_monitor.isRecording()) {
        losses << tr("The recording %1 ends.").arg(recordingName());
    }
    const std::vector<SourceStatus>& sources = m_monitor.snapshot().sources;
    if (const auto live = std::ranges::find_if(sources, hasLiveData); live != sources.end()) {
        const bool several = std::ranges::count_if(sources, hasLiveData) > 1;
        losses << tr("Monitoring of %1 stops, and the history in this window is lost.")
                      .arg(several ? tr("the live sources") : shownTitle(live->spec));
    }
    return losses.join(' ');
}

QString SourceCommands::recordingName() const
{
    return fileNameOf(*m_monitor.snapshot().recording);
}

} // namespace tidemark
