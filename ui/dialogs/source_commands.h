#pragma once

#include "ui/dialogs/question.h"
#include "ui/models/monitor.h"
#include "ui/models/sources/new_window.h"

namespace tidemark {

/// Carries out what the user does to the sources. It asks first if live data would be lost, or if different things
/// would be pooled in the fleet or the recording. Its commands show their errors to the user, and do not throw.
class SourceCommands : public QObject {
    Q_OBJECT

public:
    SourceCommands(Monitor& monitor, QWidget& window, StartWindow startWindow);

    /// Plays the source in the place of the others, or in a new window if this one is watching or recording. If it
    /// cannot be opened as it is, the source dialog says why and lets the user mend it.
    void open(const SourceSpec& spec);
    void askToAdd();
    void add(const SourceSpec& spec);
    void askToEdit(SourceId id);
    /// A change of speed alone takes effect at once; any other change restarts the source.
    void edit(SourceId id, const SourceSpec& spec);
    void restart(SourceId id);
    void remove(SourceId id);
    /// Restarts each source that reads only some rows, with all of them.
    void clearFilters();

    /// Says what would be lost if all sources stopped; empty if they could all be played again.
    QString whatStoppingLoses() const;
    /// Throws std::runtime_error.
    void startWindow(const NewWindow& window) const { m_startWindow(window); }

signals:
    void openedInNewWindow(const QString& title);

private:
    void openChecked(const SourceSpec& spec);
    void openInNewWindow(const SourceSpec& spec);
    void askToRestart(const SourceStatus& source, const SourceSpec& spec);
    /// The answers that carry out `act`, with or without the recording.
    std::vector<OfferedAnswer> answersFor(const SourceChange& change, const QString& verb,
                                          const std::function<void()>& act);
    QString recordingName() const;
    QStringList warningsAbout(const SourceChange& change, const SourceSpec& spec) const;

    Monitor& m_monitor;
    QWidget& m_window;
    StartWindow m_startWindow;
};

} // namespace tidemark
