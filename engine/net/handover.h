#pragma once

#include "engine/net/descriptor.h"

#include <string>
#include <vector>

// A process can get a failed GPU back only by replacing itself with exec. Its links stay open meanwhile, so that what
// is sent waits in them. This is the one place where the old program leaves them and the new one finds them. Any
// thread may use it.

namespace tidemark::handover {

struct Item {
    /// It may be empty.
    Descriptor descriptor;
    std::vector<std::string> texts;
};

/// Says that this process may hand over, so streams must keep what another reader would need. It also takes up what an
/// earlier program has left. Call it before any source starts.
void prepare();
bool isPossible();

/// From now on, a source that stops leaves its links open.
void begin();
bool isUnderWay();
/// The descriptor is copied, unless it is -1. Throws LinkError.
void leave(const std::string& key, int descriptor, std::vector<std::string> texts = {});
/// Runs this program again, with the same arguments. Throws std::runtime_error if that fails.
[[noreturn]] void restartProgram();

/// What was left under this key, in order.
std::vector<Item> take(const std::string& key);
/// Closes what no source has taken.
void dropRest();

} // namespace tidemark::handover
