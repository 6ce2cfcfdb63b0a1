#include "ui/models/sources/new_window.h"

#include "engine/sources/inputs.h"
#include "ui/models/display_text.h"

#include <QCoreApplication>
#include <QProcess>

#include <unistd.h>

namespace tidemark {
namespace {

constexpr const char* reviewVariable = "TIDEMARK_REVIEW";

} // namespace

NewWindow windowFor(const SourceSpec& spec, const EngineSettings& settings)
{
    std::vector<std::string> arguments = readingArguments(spec);
    const auto addIf = [&arguments](bool wanted, const std::string& argument) {
        if (wanted) {
            arguments.push_back(argument);
        }
    };
    addIf(spec.from.has_value(), "--from=" + formatTime(spec.from.value_or(Time())));
    addIf(spec.to.has_value(), "--to=" + formatTime(spec.to.value_or(Time())));
    addIf(spec.speed.has_value(), "--speed=" + formatSpeed(spec.speed.value_or(1)));
    addIf(spec.strict, "--strict");
    const bool onCpu = settings.backend == BackendChoice::Cpu;
    addIf(onCpu, "--backend=cpu");
    addIf(!onCpu && settings.tuning.device != BackendTuning().device,
          "--device=" + std::to_string(settings.tuning.device));
    return {toQt(arguments), !isLive(spec)};
}

void startWindowProcess(const NewWindow& window)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert(reviewVariable, window.forReview ? "1" : "");
    QProcess process;
    process.setProgram(QCoreApplication::applicationFilePath());
    process.setArguments(window.arguments);
    process.setProcessEnvironment(environment);
    // The window may outlive this one, so it must not hold on to this one's pipes, ports and files.
    process.setStandardInputFile(QProcess::nullDevice());
    process.setStandardOutputFile(QProcess::nullDevice());
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    if (!process.startDetached()) {
        throw std::runtime_error("a new window could not be started: " + process.errorString().toStdString());
    }
}

bool isReviewWindow()
{
    return !qEnvironmentVariableIsEmpty(reviewVariable);
}

QString windowTitleFor(const QString& workspace)
{
    QStringList parts = {workspace, isReviewWindow() ? QObject::tr("Review") : QString(), "Tidemark"};
    parts.removeAll(QString());
    return parts.join(" – ");
}

} // namespace tidemark
