#include "engine/core/input_error.h"
#include "engine/core/overloaded.h"
#include "engine/net/http_client.h"
#include "engine/net/link_error.h"
#include "engine/sources/files/file_stream.h"
#include "engine/sources/live/live_source.h"
#include "engine/sources/live/new_rows.h"
#include "engine/sources/live/row_gatherer.h"

#include <QFile>
#include <QRegularExpression>
#include <QTemporaryDir>
#include <QUrl>

#include <unordered_map>

namespace tidemark {
namespace {

/// Finds the bad rows that the document's previous version did not have. Lines move, so rows are matched by cause.
class NewBadRows {
public:
    void startVersion() { m_before = std::exchange(m_now, {}); }

    /// The message is "file:line: cause".
    bool isNew(std::string_view message)
    {
        const std::size_t key =
            std::hash<std::string_view>()(message.substr(std::min(message.find(": "), message.size())));
        const auto old = m_before.find(key);
        return ++m_now[key] > (old == m_before.end() ? 0 : old->second);
    }

private:
    std::unordered_map<std::size_t, std::size_t> m_before;
    std::unordered_map<std::size_t, std::size_t> m_now;
};

/// One response of the server. It is saved to a temporary file, so that all file formats can be read.
class Download final : private SourceLog {
public:
    Download(const std::string& address, LiveOutput& output, NewBadRows& badRows) : m_output(output), m_badRows(badRows)
    {
        // Rows without a station are named after the file.
        const QUrl url(QString::fromStdString(address));
        const QString name = url.fileName().remove(QRegularExpression(R"(^\.+|[/\x00])")).right(60);
        m_file.setFileName(m_folder.filePath(name.isEmpty() ? QString(url.host()).replace('.', '-') : name));
        if (!m_folder.isValid() || !m_file.open(QIODevice::WriteOnly | QIODevice::Unbuffered)) {
            throw LinkError("cannot make a temporary file: " + m_folder.errorString().toStdString());
        }
    }

    void append(std::string_view bytes)
    {
        if (m_file.write(bytes.begin(), std::ssize(bytes)) != std::ssize(bytes)) {
            throw LinkError("cannot write a temporary file: " + m_file.errorString().toStdString());
        }
    }

    /// Throws LinkError if the response is not data.
    void read(const ColumnChoice& choice, NewRows& newRows, RowGatherer& rows)
    {
        const std::unique_ptr<UpdateStream> document = createFileStream(path(), choice);
        SourceInfo info;
        m_badRows.startVersion();
        try {
            info = document->open(*this);
        } catch (const InputError& error) {
            throw LinkError(renamed(error.what(), "the answer"));
        }
        throwIfStopped(m_output.stop());
        if (info.totalUpdates == 0 && !m_firstBadRow.empty()) { // For example, a login page.
            throw LinkError("the answer has no good row; " + m_firstBadRow);
        }
        rows.describe(&info.layout);
        rows.begin({m_output.title()}, m_file.size());
        newRows.read(*document, info.timed, [&](const Row& row) {
            rows.row(row);
            if (m_output.stopping()) {
                rows.flush();
                throw Stopped();
            }
        });
        rows.flush();
    }

private:
    std::string path() const { return m_file.fileName().toStdString(); }

    std::string renamed(const std::string& message, const std::string& name) const
    {
        return message.starts_with(path()) ? name + message.substr(path().size()) : message;
    }

    bool stopping() const override { return m_output.stopping(); }

    void report(const SourceEvent& event) override
    {
        std::visit(Overloaded{[this](const SkippedRow& row) { skipped(std::string(row.message)); },
                              [this](const MissingReadings& missing) { m_output.report(missing); },
                              [this](const StationLocated& at) { m_output.located(at); },
                              [this](const SourceNote& note) { passOnWarning(note.message); }, [](const auto&) {}},
                   event);
    }

    void skipped(const std::string& message)
    {
        m_firstBadRow = m_firstBadRow.empty() ? renamed(message, m_output.title()) : m_firstBadRow;
        if (m_badRows.isNew(message)) {
            m_output.report(SkippedRow{renamed(message, m_output.title())});
        }
    }

    /// Only warnings are passed on here, because the layout carries the other notes.
    void passOnWarning(std::string_view note)
    {
        if (const std::size_t warning = note.find("warning: ");
            warning != std::string::npos && m_output.delivered() == 0) {
            m_output.note(std::string(note.substr(warning)));
        }
    }

    LiveOutput& m_output;
    NewBadRows& m_badRows;
    QTemporaryDir m_folder;
    QFile m_file;
    std::string m_firstBadRow;
};

class HttpSource final : public LiveSource {
public:
    HttpSource(const SourceSpec& spec, HttpSettings settings)
        : LiveSource(spec, "The server's answer has no row with a reading. Choose the readings' column with --value."),
          m_settings(std::move(settings))
    {
    }

private:
    void receive(LiveOutput& output) override
    {
        HttpClient client(m_settings);
        RowGatherer rows(output);
        const std::optional<Duration> every = spec().every;
        if (!every) {
            fetchOnce(client, rows, output);
            return;
        }
        const auto attempt = [&] {
            while (true) {
                const Instant start = WallClock::now();
                fetch(client, rows, output);
                sleepFor(*every - (WallClock::now() - start), output.stop());
            }
        };
        keepTrying(output, attempt, Backoff(std::min<Duration>(*every, std::chrono::minutes(1))));
    }

    void fetchOnce(HttpClient& client, RowGatherer& rows, LiveOutput& output)
    {
        try {
            fetch(client, rows, output);
        } catch (const LinkError& error) {
            throw InputError(output.title() + ": " + error.what());
        }
        if (!rows.anyUsable()) {
            throw InputError(output.title() + ": nothing usable: no good row has a reading");
        }
    }

    void fetch(HttpClient& client, RowGatherer& rows, LiveOutput& output)
    {
        Download download(m_settings.address, output, m_badRows);
        const std::uint64_t before = output.delivered();
        if (client.get([&](std::string_view bytes) { download.append(bytes); }, output.stop())) {
            download.read(spec().columns, m_newRows, rows);
            client.accept();
        }
        const std::string polling = spec().every ? "polling every " + formatDuration(*spec().every) : "fetched once";
        const Time now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
        output.reportLink(LinkEventKind::Up, polling);
        output.reportLink(LinkEventKind::Detail,
                          polling + "; " + std::to_string(output.delivered() - before) + " new at " + formatTime(now));
    }

    HttpSettings m_settings;
    NewRows m_newRows;
    NewBadRows m_badRows;
};

} // namespace

std::unique_ptr<Source> createHttpSource(const SourceSpec& spec)
{
    return std::make_unique<HttpSource>(spec, HttpSettings(Url::parse(spec.inputs.front())));
}

} // namespace tidemark
