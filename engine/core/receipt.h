#pragma once

#include <functional>

namespace tidemark {

enum class Delivery { OnItsWay, Arrived, Failed };

/// Tells how far everything has got that an output had been given when it made the receipt. It never waits.
using Receipt = std::function<Delivery()>;

/// The receipt of an output that queues nothing.
inline Delivery alreadyArrived()
{
    return Delivery::Arrived;
}

} // namespace tidemark
