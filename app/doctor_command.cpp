#include "app/commands.h"

#include "engine/doctor/doctor.h"

#include <fmt/format.h>

#include <iostream>

namespace tidemark {

ExitStatus execute(const DoctorOptions& options)
{
    DoctorPlan plan;
    plan.backend = options.engine.backend;
    plan.device = options.engine.tuning.device;
    plan.file = options.file;
    int failures = 0;
    runDoctor(plan, [&failures](const Diagnosis& diagnosis) {
        failures += diagnosis.health == Health::Failed ? 1 : 0;
        std::cout << fmt::format("{:<9}{:<14}{}\n", nameOf(diagnosis.health), diagnosis.topic, diagnosis.text)
                  << std::flush;
    });
    std::cout << (failures == 0 ? "Nothing failed.\n" : fmt::format("{} of the checks failed.\n", failures));
    return failures == 0 ? ExitStatus::Done : ExitStatus::Failed;
}

} // namespace tidemark
