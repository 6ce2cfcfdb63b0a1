#pragma once

#include <QStringList>

namespace tidemark {

/// The files of resources/predictors, which the program carries. The simplest comes first.
QStringList predictorExamples();
QByteArray predictorExample(const QString& name);

/// Whether this is an example where Tidemark's package or source has put it. Links are followed.
bool isInstalledExample(const QString& path);

} // namespace tidemark
