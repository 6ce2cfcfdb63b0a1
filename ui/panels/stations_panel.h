#pragma once

#include "stations_model.h"

#include <QWidget>

namespace tidemark {

/// Finds stations, and chooses those whose streams are plotted.
class StationsPanel : public QWidget {
    Q_OBJECT

public:
    explicit StationsPanel(StationsModel& stations);
};

} // namespace tidemark
