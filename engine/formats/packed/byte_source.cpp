#include "engine/formats/packed/byte_source.h"

#include "engine/core/input_error.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <utility>

namespace tidemark {
namespace {

class FileBytes final : public ByteSource {
public:
    explicit FileBytes(const std::string& path) : m_file(std::fopen(path.c_str(), "rbe"))
    {
        if (m_file == nullptr) {
            throw InputError(std::generic_category().message(errno));
        }
        std::error_code unknown; // On failure, file_size returns the largest possible size.
        m_size = std::max<std::uintmax_t>(std::filesystem::file_size(path, unknown), 1);
    }
    ~FileBytes() override { std::fclose(m_file); }

private:
    std::size_t fill(std::span<char> room) override
    {
        const std::size_t size = std::fread(room.data(), 1, room.size(), m_file);
        if (std::ferror(m_file) != 0) {
            throw InputError(std::generic_category().message(errno));
        }
        m_read += size;
        return size;
    }

    double shareFilled() const override { return static_cast<double>(m_read) / static_cast<double>(m_size); }

    std::FILE* m_file;
    std::uint64_t m_size = 1;
    std::uint64_t m_read = 0;
};

} // namespace

void ByteSource::fillUpTo(std::size_t size)
{
    m_piece.resize(std::max(m_piece.size(), size));
    while (!m_ended && m_filled < size) {
        const std::size_t got = fill(std::span(m_piece).subspan(m_filled, size - m_filled));
        m_filled += got;
        m_ended = got == 0;
    }
}

std::string_view ByteSource::start()
{
    fillUpTo(startBytes);
    return {m_piece.data(), m_filled};
}

std::string_view ByteSource::next()
{
    fillUpTo(std::size_t{128} << 10);
    return {m_piece.data(), std::exchange(m_filled, 0)};
}

void ByteSource::skipRest()
{
    while (!next().empty()) {
    }
}

double ByteSource::share() const
{
    constexpr double almost = 0.999;
    return m_ended ? 1 : std::min(shareFilled(), almost);
}

std::unique_ptr<ByteSource> openFileBytes(const std::string& path)
{
    return std::make_unique<FileBytes>(path);
}

} // namespace tidemark
