#include "app/commands.h"

#include "app/output_file.h"
#include "engine/core/terminal_text.h"
#include "engine/doctor/doctor.h"
#include "engine/outputs/files/output_guard.h"

#include <fmt/format.h>

namespace tidemark {

ExitStatus execute(const DoctorOptions& options)
{
    checkStandardOutput({options.file});
    DoctorPlan plan;
    plan.backend = options.engine.backend;
    plan.device = options.engine.tuning.device;
    plan.file = options.file;
    int failures = 0;
    runDoctor(plan, [&failures](const Diagnosis& diagnosis) {
        failures += diagnosis.health == Health::Failed ? 1 : 0;
        printOutput(fmt::format("{:<9}{:<14}{}\n", nameOf(diagnosis.health), diagnosis.topic,
                                escapeControls(diagnosis.text, "\n")));
    });
    printOutput(failures == 0 ? "Nothing failed.\n" : fmt::format("{} of the checks failed.\n", failures));
    return failures == 0 ? ExitStatus::Done : ExitStatus::Failed;
}

} // namespace tidemark
