#pragma once

#include "engine/formats/row.h"

namespace tidemark {

/// Whether the input is read from its one beginning to its one end, unlike a link or a stream of messages.
constexpr bool isWholeInput(Medium medium)
{
    return medium == Medium::File || medium == Medium::Pipe;
}

} // namespace tidemark
