#pragma once

#include "engine/outputs/files/descriptor_writer.h"

#include <optional>

namespace tidemark {

/// A file or pipe that lines are appended to. A file that is renamed or removed, as by logrotate, is made anew.
class LogFile {
public:
    /// A named pipe need not have a reader yet. Throws std::system_error.
    explicit LogFile(std::string path);
    /// The caller still owns the descriptor.
    explicit LogFile(int descriptor) : m_writer(descriptor) {}

    /// Call it before each write. Returns false if the file does not end with the last write, so that a line that was
    /// begun must be written again. Throws std::system_error.
    bool prepare();
    /// As DescriptorWriter::writeSome.
    bool writeSome(std::string_view& text);

private:
    void reopen();
    void endLastLine();

    /// Empty for a descriptor that was passed in, and for standard output or error.
    std::string m_path;
    bool m_isNamedPipe = false;
    Descriptor m_file;
    std::optional<DescriptorWriter> m_writer;
};

} // namespace tidemark
