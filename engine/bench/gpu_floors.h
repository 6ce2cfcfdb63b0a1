#pragma once

#include "floors.h"

namespace tidemark {

Floors::Gpu measureGpuFloors();

} // namespace tidemark
