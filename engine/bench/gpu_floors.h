#pragma once

#include "engine/bench/floors.h"

namespace tidemark {

Floors::Gpu measureGpuFloors();

} // namespace tidemark
