#pragma once

#include <QTemporaryDir>

namespace tidemark {

/// A temporary copy of the example median.cu. Its text is built in, so the benchmark needs no installed file.
class MedianFile {
public:
    /// Throws PredictorError if it cannot be written.
    MedianFile();

    std::string path() const;

private:
    QTemporaryDir m_folder;
};

} // namespace tidemark
