#include "ui/models/predictor/predictor_examples.h"

#include <QDir>

#include <algorithm>

namespace tidemark {

QStringList predictorExamples()
{
    QStringList names = QDir(":/predictors").entryList(QDir::Files, QDir::Name);
    std::ranges::stable_partition(names, [](const QString& name) { return name == "median.cu"; });
    return names;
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
