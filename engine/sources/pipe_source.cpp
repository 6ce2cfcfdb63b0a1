#include "pipe_source.h"

#include "data_files.h"
#include "input_error.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tidemark {
namespace {

class Pipe {
public:
    /// Opens without waiting for a writer.
    explicit Pipe(const std::string& input)
        : m_descriptor(input == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(input.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC))
    {
        if (m_descriptor < 0) {
            throw InputError(std::generic_category().message(errno));
        }
    }
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe() { close(m_descriptor); }

    /// What arrives within a moment, which may be no bytes; nothing at the end.
    std::optional<std::string_view> read()
    {
        constexpr int patienceMs = 50;
        pollfd request{m_descriptor, POLLIN, 0};
        if (poll(&request, 1, patienceMs) <= 0) {
            return "";
        }
        const ssize_t size = ::read(m_descriptor, m_buffer.data(), m_buffer.size());
        if (size < 0 && errno != EAGAIN && errno != EINTR) {
            throw InputError(std::generic_category().message(errno));
        }
        return size == 0 ? std::nullopt : std::optional(std::string_view(m_buffer.data(), std::max<ssize_t>(size, 0)));
    }

private:
    int m_descriptor;
    std::vector<char> m_buffer = std::vector<char>(std::size_t{64} << 10);
};

class PipeSource final : public Source, private RowSink {
public:
    PipeSource(const std::string& input, ColumnChoice choice)
        : m_input(input), m_name(input == "-" ? "stdin" : input),
          m_reader(inputNameOf(m_name), std::move(choice), *this)
    {
    }

    bool isLive() const override { return true; }

    void run(SourceOutput& output) override
    {
        m_output = &output;
        output.opened({});
        withInputName(m_name, [this] { readToEnd(); });
    }

private:
    void readToEnd()
    {
        Pipe pipe(m_input);
        for (std::optional<std::string_view> bytes; (bytes = pipe.read());) {
            if (m_output->stopping()) {
                return;
            }
            if (!bytes->empty()) {
                m_reader.feed(*bytes);
            }
        }
        m_reader.finish();
        if (!m_anyUsable) {
            throw InputError("nothing usable: no good row has a reading");
        }
    }

    void row(const Row& row) override
    {
        if (!std::exchange(m_described, true)) {
            SourceInfo info;
            info.layout = *m_reader.layout();
            m_output->opened(info);
        }
        checkRow(row);
        m_anyUsable = m_anyUsable || row.readings.empty() ||
                      std::ranges::any_of(row.readings, [](float reading) { return std::isfinite(reading); });
        const Time time = row.time ? *row.time : std::chrono::system_clock::now();
        m_output->send({time, m_output->station(row.station), static_cast<std::uint32_t>(row.readings.size())},
                       [&row](std::span<float> readings) { std::ranges::copy(row.readings, readings.begin()); });
    }

    void badRow(std::size_t line, std::string_view cause) override
    {
        m_output->skipped(fmt::format("{}:{}: {}", m_name, line, cause));
    }

    std::string m_input;
    std::string m_name;
    TextReader m_reader;
    SourceOutput* m_output = nullptr;
    bool m_described = false;
    bool m_anyUsable = false;
};

} // namespace

bool isPipe(const std::string& input)
{
    std::error_code ignored;
    return input == "-" || std::filesystem::is_fifo(input, ignored);
}

std::unique_ptr<Source> createPipeSource(const std::string& input, const ColumnChoice& choice)
{
    return std::make_unique<PipeSource>(input, choice);
}

} // namespace tidemark
