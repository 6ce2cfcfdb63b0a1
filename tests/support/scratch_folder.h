#pragma once

#include <QByteArray>
#include <QTemporaryDir>

#include <string>

namespace tidemark::test {

/// A folder for a test's own files, removed with it.
class ScratchFolder {
public:
    std::string path(const QString& name = {}) const { return m_folder.filePath(name).toStdString(); }

    /// Returns the path. A name that ends in .gz is compressed.
    std::string write(const QString& name, const QByteArray& contents) const;
    QByteArray read(const QString& name) const;

    /// The same two functions with QString paths.
    QString file(const QString& name) const { return m_folder.filePath(name); }
    QString file(const QString& name, const QByteArray& contents) const
    {
        return QString::fromStdString(write(name, contents));
    }

private:
    QTemporaryDir m_folder;
};

} // namespace tidemark::test
