#include "ui/plots/plots.h"

#include "ui/models/display_text.h"
#include "ui/plots/parts/curve_graph.h"

namespace tidemark {
namespace {

class PredictorPlot final : public LivePlot {
public:
    PredictorPlot() : LivePlot("predictorPlot", tr("Predictor"))
    {
        useTimeAxis(TimeAxis::Data);
        setAccessibleDescription(tr("The outputs of your own kernel."));
    }

    void display(const Snapshot& snapshot) override
    {
        const PredictionStatus& status = snapshot.prediction;
        const bool isRecorded = !status.recordedOutputs.empty();
        const bool on = isRecorded || !status.settings.predictor.empty();
        on && !isRecorded ? explain(status) : setNote(isRecorded ? tr("As recorded") : QString());
        const Timeline& outputs = snapshot.predictionPlots.outputs;
        if (!changed(m_shown, {snapshot.revision, on, status.outputs})) {
            return;
        }
        plot().clearGraphs();
        for (std::size_t i = 0; on && i < std::min(status.outputs.size(), outputs.channels()); ++i) {
            const double now = outputs.buckets().empty() ? NAN : outputs.sample(outputs.buckets().size() - 1, i).last;
            CurveGraph* const graph = addCurve(plotColour(i), QString::fromStdString(status.outputs[i]));
            graph->setName((graph->label() + ' ' + legendText(now)).trimmed());
            graph->setStepped();
            graph->setCurve(curveOf(outputs, i, Follow::Envelope, true));
        }
        fitToDataTime(snapshot);
        // A variable without a name may go by its column in that setting.
        if (on && !isRecorded && !snapshot.channel.variable.empty() && !status.settings.predictsOn(snapshot.channel)) {
            redraw(tr("The predictor does not run on %1. See On, under Engine ▸ Prediction.")
                       .arg(channelText(snapshot.sources, snapshot.channel)));
            return;
        }
        redraw(on ? QString() : tr("To run code of your own after every update, open Engine ▸ Predictor editor."));
    }

private:
    void explain(const PredictionStatus& status)
    {
        constexpr qsizetype mostLines = 4;
        if (status.predictorError.empty()) {
            const QString name = QFileInfo(QString::fromStdString(status.settings.predictor)).fileName();
            setNote(status.outputs.empty() ? tr("Compiling %1…").arg(name) : tr("%1; saving it reloads it").arg(name));
            return;
        }
        QStringList lines = QString::fromStdString(status.predictorError).split('\n').mid(0, mostLines);
        if (!status.outputs.empty() && !status.predictorStopped) {
            lines << tr("The last version that compiled keeps running.");
        }
        setNote(lines.join('\n'), true);
    }

    std::optional<std::tuple<std::uint64_t, bool, std::vector<std::string>>> m_shown;
};

} // namespace

LivePlot* createPredictorPlot()
{
    return new PredictorPlot;
}

} // namespace tidemark
