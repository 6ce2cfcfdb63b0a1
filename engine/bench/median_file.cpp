#include "engine/bench/median_file.h"

#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/bench/median_example.h"

#include <QDir>

#include <fstream>

namespace tidemark {

MedianFile::MedianFile()
{
    if (!m_folder.isValid() || !(std::ofstream(path()) << medianExample << std::flush)) {
        throw PredictorError("cannot write median.cu in " + QDir::tempPath().toStdString());
    }
}

std::string MedianFile::path() const
{
    return m_folder.filePath("median.cu").toStdString();
}

} // namespace tidemark
