#pragma once

namespace tidemark {

/// From now on the first SIGINT or SIGTERM only sets interrupted(); a second ends the process. A closed pipe, or a
/// file past its size limit, becomes an error of the write.
void catchSignals();
bool interrupted();

} // namespace tidemark
