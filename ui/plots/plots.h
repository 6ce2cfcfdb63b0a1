#pragma once

#include "ui/plots/timing_plot.h"

namespace tidemark {

class GpuSensors;
class OutlineTool;
class StationTable;
class StationSelection;

// Each plot's accessible description says what it shows. Models and sensors must outlive the plots that are given them.

LivePlot* createFleetPlot(const Quantiles& quantiles);
LivePlot* createSideBySidePlot(const Quantiles& quantiles, const ChannelName& channel);
LivePlot* createForecastPlot();
LivePlot* createPredictorPlot();
LivePlot* createDistributionPlot();
LivePlot* createWaterfallPlot();

LivePlot* createStreamsPlot();
LivePlot* createVectorPlot();
LivePlot* createVectorWaterfallPlot();
LivePlot* createMapPlot(const StationTable& table, StationSelection& stations, OutlineTool& outlines);

TimingPlot* createLatencyPlot();
LivePlot* createPercentilesPlot();
TimingPlot* createStagesPlot();
TimingPlot* createBatchesPlot();
TimingPlot* createMemoryPlot(const BackendInfo& backend, const GpuSensors& sensors);
TimingPlot* createGpuPlot(const BackendInfo& backend, const GpuSensors& sensors);

} // namespace tidemark
