#include "engine/sources/files/raw_stream.h"

#include "engine/core/input_error.h"
#include "engine/formats/note_marks.h"
#include "engine/formats/numbers/missing_codes.h"
#include "engine/formats/variables.h"
#include "engine/sources/files/data_files.h"
#include "engine/sources/files/raw_layout.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

namespace tidemark {
namespace {

class RawStream final : public UpdateStream {
public:
    explicit RawStream(FileInput input)
        : m_input(input.copy.empty() ? input.path : input.copy), m_name(m_input == "-" ? "stdin" : input.path),
          m_choice(std::move(input.choice)), m_missing(m_choice.missing), m_group(std::move(input.group)),
          m_file(m_group->names.add(m_name, std::move(input.options)))
    {
    }

    SourceInfo open(SourceLog& log) override
    {
        m_log = &log;
        withInputName(m_name, [this] { m_layout.emplace(m_bytes.emplace(m_input), m_choice); });
        SourceInfo info;
        info.layout = {m_layout->format, {}, {m_layout->type->name.starts_with('c') ? "magnitude" : "value"}, {}, {}};
        withInputName(m_name, [&] { m_variable = nameOnlyVariable(m_choice, "bare numbers", info.layout); });
        info.layout.details = m_layout->description();
        info.seekable = m_bytes->size().has_value();
        info.timed = m_layout->rate || !info.seekable;
        if (info.seekable) {
            const std::uint64_t rest = *m_layout->count % m_layout->blockValues();
            m_updates =
                *m_layout->count / m_layout->blockValues() * m_layout->channels + std::min(rest, m_layout->channels);
            info.totalUpdates = m_updates;
            withInputName(m_name, [this] { timeOf(*m_updates - 1); });
            reportSpare(m_layout->spareBytes);
            if (m_layout->isCut) {
                log.report(SkippedRow{m_name + ": it is cut short, and holds fewer samples than its header says"});
            }
        }
        return info;
    }

    std::vector<Time> landmarks() const override
    {
        std::vector<Time> times(std::min<std::uint64_t>(m_updates.value_or(0), m_group->mostLandmarks()));
        for (std::size_t i = 0; i < times.size(); ++i) {
            times[i] = timeOf(i * (*m_updates - 1) / std::max<std::size_t>(times.size() - 1, 1));
        }
        return times;
    }

    void rewind(Time /*position*/) override { m_next = 0; }

    std::optional<SourceStep> next() override
    {
        const std::uint64_t channel = m_next % m_layout->channels;
        if (channel == 0) {
            m_first = m_next / m_layout->channels * m_layout->blockValues();
            const std::uint64_t end = m_layout->count.value_or(UINT64_MAX);
            m_inBlock = std::min(m_layout->blockValues(), end - std::min(end, m_first));
            m_loaded = false;
            if (!m_updates) {
                loadBlock();
            }
        }
        if (m_inBlock <= channel) {
            return std::nullopt;
        }
        const std::uint64_t count = (m_inBlock - channel + m_layout->channels - 1) / m_layout->channels;
        return SourceStep{.time = timeOf(m_next++),
                          .station = static_cast<StationId>(channel),
                          .count = static_cast<std::uint32_t>(count),
                          .width = m_layout->type->width};
    }

    void read(ReadingRoom room) override
    {
        const RawLayout& layout = *m_layout;
        if (m_updates && (layout.type->name == "f32" || layout.type->name == "f64") && layout.channels == 1 &&
            layout.storedRows == 0 && layout.bigEndian == (std::endian::native == std::endian::big)) {
            readValues(m_first, room.bytes());
        } else {
            if (!m_loaded) {
                loadBlock();
            }
            const std::size_t channel = (m_next - 1) % layout.channels;
            layout.type->decode(&m_block[(m_first - m_blockFirst + channel) * layout.type->bytes], layout.channels,
                                layout.bigEndian, room);
        }
        if (m_missing.anyNumbers()) {
            room.visit([this](auto all) {
                std::ranges::replace_if(all, [this](auto reading) { return isMissing(reading); }, NAN);
            });
        }
    }

    std::string stationName(StationId station) const override
    {
        const std::string name =
            m_group->stationOf(m_file, *m_log) + (m_layout->channels > 1 ? fmt::format("-{}", station + 1) : "");
        return SeriesName{name, m_variable}.packed();
    }

private:
    bool isMissing(float reading) const { return m_missing.has(reading); }

    /// A float64 file often has a float32's fill value, such as 9.96921e36 with all the digits of its cast.
    bool isMissing(double reading) const
    {
        const auto cast = static_cast<float>(reading);
        return m_missing.has(reading) ||
               (cast == reading && m_layout->type->name == "f64" && m_missing.has(widened(cast)));
    }

    Time timeOf(std::uint64_t update) const
    {
        if (!m_layout->rate && !m_updates) {
            return m_arrived;
        }
        const std::uint64_t samples = update / m_layout->channels * m_layout->samplesInBlock;
        const long double nanoseconds = m_layout->rate ? samples * 1e9L / *m_layout->rate : update * 1e9L;
        if (nanoseconds > 9.2e18L) {
            throw InputError("its times would pass the year 2261; give a higher --rate");
        }
        return Time(Duration(std::llround(nanoseconds)));
    }

    /// Returns the number of bytes read. A short read from a file is an error.
    std::size_t readValues(std::uint64_t first, std::span<char> bytes)
    {
        std::size_t got = 0;
        withInputName(m_name, [&] {
            got = m_bytes->read(m_layout->offsetBytes + first * m_layout->type->bytes, bytes,
                                [this] { return m_log->stopping(); });
            if (m_updates && got < bytes.size()) {
                throw InputError("it has been cut short while it was read");
            }
        });
        return got;
    }

    /// An array that is stored by column takes one read for each column, so more is read at once. The inputs of a group
    /// share what the largest may take.
    std::uint64_t valuesAtOnce() const
    {
        const std::uint64_t wanted = std::max<std::uint64_t>(m_layout->storedColumns * 1024, 1 << 18);
        const std::uint64_t allBytes =
            std::clamp<std::uint64_t>(m_log->limits().memory.room() / 8, 16 << 20, 128 << 20);
        return std::min(wanted, allBytes / m_group->inputs / m_layout->type->bytes);
    }

    /// A file is read many blocks at a time.
    void loadBlock()
    {
        const std::size_t width = m_layout->type->bytes;
        m_loaded = true;
        if (m_updates && m_first >= m_blockFirst && (m_first - m_blockFirst + m_inBlock) * width <= m_block.size()) {
            return;
        }
        const std::uint64_t blocks =
            m_updates ? std::max<std::uint64_t>(valuesAtOnce() / m_layout->blockValues(), 1) : 1;
        m_blockFirst = m_first;
        m_block.resize(
            (m_updates ? std::min(blocks * m_layout->blockValues(), *m_layout->count - m_first) : m_inBlock) * width);
        if (m_layout->storedRows > 0) {
            loadColumns();
            return;
        }
        const std::size_t got = readValues(m_first, m_block);
        if (!m_updates) {
            checkPiped({m_block.data(), got});
            m_inBlock = got / width;
            m_arrived = std::max<Time>(m_arrived, std::chrono::system_clock::now());
            reportSpare(m_log->stopping() ? 0 : got % width);
        }
    }

    /// Makes the checks for a pipe that RawLayout makes in advance for a file.
    void checkPiped(std::string_view bytes)
    {
        if (m_first == 0 && !m_choice.raw.offsetBytes) {
            withInputName(m_name, [bytes] { refuseKnownHeader(bytes); });
        }
        if (m_layout->count && bytes.size() < m_block.size() && !m_log->stopping() &&
            !std::exchange(m_endedEarly, true)) {
            m_log->report(
                SourceNote{fmt::format("{}: {}--count is {}, and it ended after {} values", m_name, warningMark,
                                       *m_layout->count, m_first + bytes.size() / m_layout->type->bytes)});
        }
    }

    void loadColumns()
    {
        const std::size_t width = m_layout->type->bytes;
        const std::uint64_t columns = m_layout->storedColumns;
        const std::uint64_t rows = (m_block.size() / width + columns - 1) / columns;
        m_block.resize(rows * columns * width);
        std::vector<char> stored(rows * width);
        for (std::uint64_t column = 0; column < columns; ++column) {
            readValues(column * m_layout->storedRows + m_first / columns, stored);
            for (std::uint64_t row = 0; row < rows; ++row) {
                std::memcpy(&m_block[(row * columns + column) * width], &stored[row * width], width);
            }
        }
    }

    void reportSpare(std::uint64_t bytes)
    {
        if (bytes > 0) {
            m_log->report(SkippedRow{fmt::format("{}: its last {} bytes are not a whole {}; check --raw and --offset",
                                                 m_name, bytes, m_layout->type->name)});
        }
    }

    std::string m_input;
    std::string m_name;
    ColumnChoice m_choice;
    /// Empty without --variables.
    std::string m_variable;
    MissingCodes m_missing;
    std::shared_ptr<FileGroup> m_group;
    /// Its index in the group's FileNames.
    std::size_t m_file;
    SourceLog* m_log = nullptr;
    std::optional<RawBytes> m_bytes;
    std::optional<RawLayout> m_layout;
    /// Nothing for a pipe or a device.
    std::optional<std::uint64_t> m_updates;

    std::uint64_t m_next = 0;
    /// The first value and the number of values of the block that holds the current update.
    std::uint64_t m_first = 0;
    std::uint64_t m_inBlock = 0;
    bool m_loaded = false;
    bool m_endedEarly = false;
    Time m_arrived;
    std::vector<char> m_block;
    std::uint64_t m_blockFirst = 0;
};

} // namespace

std::unique_ptr<UpdateStream> createRawStream(const FileInput& input)
{
    return std::make_unique<RawStream>(input);
}

} // namespace tidemark
