#include "ui/models/predictor/predictor_examples.h"

#include <QDir>

namespace tidemark {

QStringList predictorExamples()
{
    return QDir(":/predictors").entryList(QDir::Files, QDir::Size | QDir::Reversed);
}

QByteArray predictorExample(const QString& name)
{
    QFile file(":/predictors/" + name);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

bool isInstalledExample(const QString& path)
{
    const QFileInfo file(QFileInfo(path).canonicalFilePath());
    return (file.path().endsWith("/share/tidemark/predictors") || file.path().endsWith("/resources/predictors")) &&
           predictorExamples().contains(file.fileName());
}

} // namespace tidemark
