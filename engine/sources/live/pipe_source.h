#pragma once

#include "engine/sources/source.h"

namespace tidemark {

/// Whether the input is "-" or a named pipe.
bool isPipe(const std::string& input);

/// A live source of lines or frames, which ends when the writer closes the pipe.
std::unique_ptr<Source> createPipeSource(const std::string& input, const ColumnChoice& choice);

} // namespace tidemark
