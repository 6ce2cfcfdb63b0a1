#include "ui/models/save_file.h"

#include <QSaveFile>

#include <stdexcept>

namespace tidemark {

void saveFile(const QString& path, const QByteArray& contents)
{
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(contents) != contents.size() || !file.commit()) {
        throw std::runtime_error(("cannot write " + path + ": " + file.errorString()).toStdString());
    }
}

} // namespace tidemark
