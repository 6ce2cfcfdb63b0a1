#include "ui/models/predictor/predictor_run.h"

#include "engine/pipeline/engine.h"
#include "ui/models/predictor/predictor_document.h"

#include <QFileInfo>

namespace tidemark {
namespace {

QString versionOfDocument(const PredictionStatus& status, const PredictorDocument& document)
{
    const bool failed = !status.predictorError.empty();
    if (status.running.textHash != document.savedHash()) {
        return failed ? QObject::tr("An earlier version keeps running, for the reason above.")
                      : QObject::tr("Another version of this file is running.");
    }
    if (document.isUnsaved()) {
        return QObject::tr("The saved version is running, without your edits.");
    }
    return failed ? QObject::tr("This text is running as it last compiled, but see the message above.")
                  : QObject::tr("This version is running.");
}

} // namespace

void runPredictor(Engine& engine, PredictionSettings settings, const PredictorDocument& document)
{
    if (!settings.predictor.empty() &&
        (document.isHeader() || document.isAt(QString::fromStdString(settings.predictor)))) {
        engine.recompilePredictor();
        return;
    }
    settings.predictor = document.path().toStdString();
    engine.setPrediction(settings);
}

void stopPredictor(Engine& engine, PredictionSettings settings)
{
    settings.predictor.clear();
    engine.setPrediction(settings);
}

QString runningVersionText(const PredictionStatus& status, const PredictorDocument& document)
{
    const QString path = QString::fromStdString(status.settings.predictor);
    const QString name = QFileInfo(path).fileName();
    const bool runs = status.running.textHash.has_value();
    if (path.isEmpty()) {
        return QObject::tr("No predictor is running.");
    }
    if (status.compiling || (!runs && status.predictorError.empty())) {
        return (runs ? QObject::tr("Compiling %1, while the last version runs…") : QObject::tr("Compiling %1…"))
            .arg(name);
    }
    if (!runs) {
        return QObject::tr("%1 is not running, for the reason above.").arg(name);
    }
    if (document.isAt(path)) {
        return versionOfDocument(status, document);
    }
    if (!status.predictorError.empty()) {
        return QObject::tr("%1 is running as it last compiled, but see the message above.").arg(name);
    }
    return (document.isHeader() ? QObject::tr("%1 is running. Run saves this header, and compiles that again.")
                                : QObject::tr("Another file is running: %1"))
        .arg(document.isHeader() ? name : path);
}

} // namespace tidemark
