#pragma once

#include "engine/core/precision.h"

namespace tidemark {

/// In a `serialize`, these stand for a double that version 1 of the saved state holds as a float32.
/// A reading is widened. A number that was only computed with is loaded as it is, so the computation goes on the same.
struct SavedReading {
    double& value;
};
struct SavedNumber {
    double& value;
};

template <typename Archive>
void serialize(Archive& archive, SavedReading& saved)
{
    if (float narrow = 0; isVersion1(archive)) {
        archive(narrow);
        saved.value = widened(narrow);
    } else {
        archive(saved.value);
    }
}

template <typename Archive>
void serialize(Archive& archive, SavedNumber& saved)
{
    if (float narrow = 0; isVersion1(archive)) {
        archive(narrow);
        saved.value = narrow;
    } else {
        archive(saved.value);
    }
}

} // namespace tidemark
