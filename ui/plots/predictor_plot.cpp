#include "plots.h"

#include <qcustomplot.h>

namespace tidemark {
namespace {

class PredictorPlot final : public LivePlot {
public:
    PredictorPlot() : LivePlot("predictorPlot", tr("Predictor"))
    {
        useDataTimeAxis();
        hide();
    }

    void display(const Snapshot& snapshot) override
    {
        const PredictionStatus& status = snapshot.prediction;
        setVisible(!status.settings.predictor.empty());
        if (isHidden()) {
            return;
        }
        explain(status);
        const Timeline& outputs = snapshot.predictionPlots.outputs;
        if (!outputs.buckets().empty() && std::exchange(m_revision, snapshot.revision) == snapshot.revision) {
            return;
        }
        plot().clearGraphs();
        for (std::size_t i = 0; i < std::min(status.outputs.size(), outputs.channels()); ++i) {
            const float now = outputs.buckets().empty() ? NAN : outputs.sample(outputs.buckets().size() - 1, i).last;
            const QString name = QString::fromStdString(status.outputs[i]);
            QCPGraph* const graph =
                addGraph(plotColour(i), std::isnan(now) ? name : name + ' ' + QString::number(now, 'g', 5));
            graph->setLineStyle(QCPGraph::lsStepLeft);
            setCurve(graph, curveOf(outputs, i, Follow::Envelope));
        }
        fitToDataTime(&snapshot.fleet);
        redraw();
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
        if (!status.outputs.empty()) {
            lines << tr("The last version that compiled keeps running.");
        }
        setNote(lines.join('\n'), true);
    }

    std::uint64_t m_revision = 0;
};

} // namespace

LivePlot* createPredictorPlot()
{
    return new PredictorPlot;
}

} // namespace tidemark
