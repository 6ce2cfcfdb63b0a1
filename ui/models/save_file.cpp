#include "ui/models/save_file.h"

#include "engine/outputs/files/file_writer.h"
#include "engine/outputs/files/output_guard.h"

#include <stdexcept>

namespace tidemark {

void saveFile(const QString& path, const QByteArray& contents)
{
    try {
        checkReplaceable({path.toStdString()});
    } catch (const UsageError& error) {
        throw std::runtime_error(error.what());
    }
    FileWriter file(path.toStdString(), [](Duration stalled) { return stalled >= std::chrono::seconds(1); });
    file.sputn(contents.data(), contents.size());
    file.finish();
}

} // namespace tidemark
