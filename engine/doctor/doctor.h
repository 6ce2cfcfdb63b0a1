#pragma once

#include "engine/index/backend.h"

#include <functional>

namespace tidemark {

struct DoctorPlan {
    /// Cuda makes a missing GPU a failure, and Cpu leaves the GPU alone.
    BackendChoice backend = BackendChoice::Auto;
    int device = 0;
    /// The file to send on the round trip. If it is empty, a pattern is sent.
    std::string file = {};
};

enum class Health { Fine, Note, Skipped, Failed };

std::string_view nameOf(Health health);

struct Diagnosis {
    Health health = Health::Fine;
    std::string topic;
    std::string text;
};

using DiagnosisHandler = std::function<void(const Diagnosis&)>;

/// Reports each check as it ends. Throws std::runtime_error if the file cannot be read.
void runDoctor(const DoctorPlan& plan, const DiagnosisHandler& report);

} // namespace tidemark
