#pragma once

#include "engine/outputs/files/descriptor_writer.h"

#include <filesystem>
#include <optional>
#include <streambuf>
#include <vector>

namespace tidemark {

/// Writes an output file, as the buffer of a std::ostream. It also takes a pipe, a device, or standard output or error.
/// On a terminal, control characters other than line endings are shown as text.
class FileWriter final : public std::streambuf {
public:
    enum class Replacing {
        /// An existing file stays as it is until finish() succeeds.
        WhenWhole,
        /// For a stream that others read while it grows. An existing file stays until there is something to write.
        /// No other output may take the file, and it is an error if another program removes or changes it.
        WithFirstWrite,
    };

    FileWriter(std::string path, GivesUp givesUp, Replacing replacing = Replacing::WhenWhole);
    FileWriter(const FileWriter&) = delete;
    FileWriter& operator=(const FileWriter&) = delete;
    ~FileWriter() override;

    /// Writes what is left, and puts the file in its place. Throws std::runtime_error if any write has failed.
    void finish();

    std::error_code error() const { return m_error; }
    /// How many of the pieces that the stream passed on were written whole.
    std::uint64_t piecesWritten() const { return m_piecesWritten; }

private:
    std::streamsize xsputn(const char* text, std::streamsize size) override;
    int_type overflow(int_type character) override;
    int sync() override;

    void attempt(const std::function<void()>& action);
    void open();
    void openDraft();
    void openInPlace();
    void claimGrowingFile();
    void checkGrowingFile();
    void writeBuffer();
    void moveDraftIntoPlace();

    const std::string m_path;
    const GivesUp m_givesUp;
    const Replacing m_replacing;
    /// The file that is written in its stead, if any.
    std::filesystem::path m_draft;
    Descriptor m_file;
    std::optional<DescriptorWriter> m_writer;
    /// Whether it is an ordinary file that grows in place, and whether that had a name at the start.
    bool m_grows = false;
    bool m_hadName = false;
    bool m_emptied = false;
    std::string m_buffer;
    std::vector<std::size_t> m_pieceEnds;
    std::uint64_t m_piecesWritten = 0;
    std::error_code m_error;
};

} // namespace tidemark
