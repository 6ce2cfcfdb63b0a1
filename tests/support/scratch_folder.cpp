#include "tests/support/scratch_folder.h"

#include <QFile>

#include <zlib.h>

#include <filesystem>
#include <stdexcept>

namespace tidemark::test {

std::string ScratchFolder::write(const QString& name, const QByteArray& contents) const
{
    std::string target = path(name);
    std::filesystem::create_directories(std::filesystem::path(target).parent_path());
    gzFile file = gzopen(target.c_str(), name.endsWith(".gz") ? "wb" : "wbT");
    const int written = gzwrite(file, contents.data(), static_cast<unsigned>(contents.size()));
    if (gzclose(file) != Z_OK || written != contents.size()) {
        throw std::runtime_error("cannot write " + target);
    }
    return target;
}

QByteArray ScratchFolder::read(const QString& name) const
{
    QFile file(m_folder.filePath(name));
    if (!file.open(QIODevice::ReadOnly)) {
        throw std::runtime_error("cannot read " + path(name));
    }
    return file.readAll();
}

} // namespace tidemark::test
