#include "file_stream.h"
#include "http_client.h"
#include "input_error.h"
#include "link_error.h"
#include "live_source.h"
#include "new_rows.h"
#include "row_gatherer.h"

#include <QFile>
#include <QRegularExpression>
#include <QTemporaryDir>
#include <QUrl>

#include <unordered_map>

namespace tidemark {
namespace {

/// Tells the bad rows of a document from those of the version before. Rows move, so they go by their cause.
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

/// One answer of the server. It is kept as a file, and so is read as any file is.
class Download final : private InputLog {
public:
    Download(const std::string& address, Inlet& inlet, NewBadRows& badRows) : m_inlet(inlet), m_badRows(badRows)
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

    /// Throws LinkError if it is not data.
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
        throwIfStopped(m_inlet.stop());
        if (info.totalUpdates == 0 && !m_firstBadRow.empty()) { // A login page, say.
            throw LinkError("the answer has no good row; " + m_firstBadRow);
        }
        rows.describe(&info.layout);
        rows.begin({m_inlet.title()}, m_file.size());
        newRows.read(*document, info.timed, [&](const Row& row) {
            rows.row(row);
            if (m_inlet.stopping()) {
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

    bool stopping() const override { return m_inlet.stopping(); }
    void skipped(const std::string& message) override
    {
        m_firstBadRow = m_firstBadRow.empty() ? renamed(message, m_inlet.title()) : m_firstBadRow;
        if (m_badRows.isNew(message)) {
            m_inlet.skipped(renamed(message, m_inlet.title()));
        }
    }
    void missing(std::size_t readings) override { m_inlet.missing(readings); }
    void located(std::string_view station, std::optional<Time> time, Location location) override
    {
        m_inlet.located(station, time, location);
    }
    /// The other notes come with the layout.
    void note(const std::string& message) override
    {
        if (const std::size_t warning = message.find("warning: ");
            warning != std::string::npos && m_inlet.delivered() == 0) {
            m_inlet.note(message.substr(warning));
        }
    }

    Inlet& m_inlet;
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
    void receive(Inlet& inlet) override
    {
        HttpClient client(m_settings);
        RowGatherer rows(inlet);
        const std::optional<Duration> every = spec().every;
        if (!every) {
            fetchOnce(client, rows, inlet);
            return;
        }
        const auto attempt = [&] {
            while (true) {
                const Instant start = WallClock::now();
                fetch(client, rows, inlet);
                sleepFor(*every - (WallClock::now() - start), inlet.stop());
            }
        };
        keepTrying(inlet, attempt, Backoff(std::min<Duration>(*every, std::chrono::minutes(1))));
    }

    void fetchOnce(HttpClient& client, RowGatherer& rows, Inlet& inlet)
    {
        try {
            fetch(client, rows, inlet);
        } catch (const LinkError& error) {
            throw InputError(inlet.title() + ": " + error.what());
        }
        if (!rows.anyUsable()) {
            throw InputError(inlet.title() + ": nothing usable: no good row has a reading");
        }
    }

    void fetch(HttpClient& client, RowGatherer& rows, Inlet& inlet)
    {
        Download download(m_settings.address, inlet, m_badRows);
        const std::uint64_t before = inlet.delivered();
        if (client.get([&](std::string_view bytes) { download.append(bytes); }, inlet.stop())) {
            download.read(spec().columns, m_newRows, rows);
            client.accept();
        }
        const std::string polling = spec().every ? "polling every " + formatDuration(*spec().every) : "fetched once";
        const Time now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
        inlet.tell(LinkNews::Up, polling);
        inlet.tell(LinkNews::Detail,
                   polling + "; " + std::to_string(inlet.delivered() - before) + " new at " + formatTime(now));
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
