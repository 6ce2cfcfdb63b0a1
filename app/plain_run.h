#pragma once

#include "app/message_printer.h"
#include "app/monitor_outputs.h"
#include "app/qt_application.h"
#include "engine/outputs/csv_output.h"
#include "engine/pipeline/engine.h"

namespace tidemark {

/// What `run` and `serve` will do, once their options have been checked.
struct RunPlan {
    /// Throws if an input, a setting or an output is wrong.
    explicit RunPlan(const RunOptions& options);

    std::vector<SourceSpec> specs;
    EngineSettings settings;
    ChannelColumns channelColumns;
};

/// An engine without a window, and all that it writes to. The caller starts the sources.
class PlainRun {
public:
    /// The options and the observer, which may be null, must outlive it. `onOutputsOpen` is called before the engine
    /// starts.
    PlainRun(const RunOptions& options, const RunPlan& plan, const std::function<void()>& onOutputsOpen,
             BatchObserver* observer = nullptr);

    Engine& engine() { return *m_engine; }
    const MonitorOutputs& outputs() const { return m_outputs; }
    CsvOutput& rows() { return m_rows; }
    void printNewMessages() { m_messages.printNew(*m_engine); }

    struct Outcome {
        /// A source, the engine or the recording.
        bool hasFailed = false;
        bool rowsAreWritten = true;
        /// The same for all other outputs.
        bool isDelivered = true;
    };
    /// Stops the sources.
    Totals stop();
    /// Call it after stop(). It finishes the outputs, and prints the summary and all that has failed.
    Outcome finish(const Totals& totals);

private:
    void printAlert(const Alert& alert) const;

    const RunOptions& m_options;
    const bool m_expires;
    const QtApplication m_application{QtApplication::Display::NoWidgets};
    MonitorOutputs m_outputs;
    CsvOutput m_rows;
    MessagePrinter m_messages;
    AlertListener m_alerts{[this](const Alert& alert) { printAlert(alert); }};
    std::optional<Engine> m_engine;
};

} // namespace tidemark
