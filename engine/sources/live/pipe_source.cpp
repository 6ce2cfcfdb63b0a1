#include "engine/sources/live/pipe_source.h"

#include "engine/core/input_error.h"
#include "engine/net/descriptor.h"
#include "engine/net/link_error.h"
#include "engine/sources/files/data_files.h"
#include "engine/sources/live/byte_stream.h"
#include "engine/sources/live/input_name.h"
#include "engine/sources/live/live_source.h"

#include <fcntl.h>
#include <unistd.h>

namespace tidemark {
namespace {

class PipeSource final : public LiveSource {
public:
    explicit PipeSource(const SourceSpec& spec)
        : LiveSource(spec, "A line is read once it has its line ending. Check that the writer flushes its output."),
          m_station(input() == "-" ? InputName("-", "stdin", {}) : InputName::ofFile(input(), spec.columns))
    {
    }

private:
    void receive(LiveOutput& output) override
    {
        const std::string name = input() == "-" ? "stdin" : input();
        RowGatherer rows(output);
        ByteStream stream(name, m_station.text(), spec().columns, Medium::Pipe, rows);
        output.describe({});
        withInputName(name, [&] {
            bool isTakenOver = false;
            try {
                std::optional<Descriptor> kept = stream.takeOver();
                isTakenOver = kept.has_value();
                stream.readToEnd((kept ? *std::move(kept) : openPipe()).get(), output.stop());
            } catch (const LinkError& error) {
                throw InputError(error.what());
            }
            if (!rows.anyUsable() && !isTakenOver) {
                throw InputError("nothing usable: no good row has a reading");
            }
        });
    }

    const std::string& input() const { return spec().inputs.front(); }

    /// Does not wait for a writer.
    Descriptor openPipe() const
    {
        return {input() == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                               : open(input().c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC),
                "cannot open it"};
    }

    InputName m_station;
};

} // namespace

bool isPipe(const std::string& input)
{
    std::error_code ignored;
    return input == "-" || std::filesystem::is_fifo(input, ignored);
}

std::unique_ptr<Source> createPipeSource(const std::string& input, const ColumnChoice& choice)
{
    SourceSpec spec;
    spec.inputs = {input};
    spec.columns = choice;
    return std::make_unique<PipeSource>(spec);
}

} // namespace tidemark
