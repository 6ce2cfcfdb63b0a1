#include "engine/core/input_error.h"
#include "engine/net/http_client.h"
#include "engine/sources/files/data_files.h"
#include "engine/sources/live/download.h"
#include "engine/sources/live/input_name.h"
#include "engine/sources/live/live_source.h"

#include <QRegularExpression>
#include <QUrl>

#include <functional>
#include <utility>

namespace tidemark {
namespace {

/// The name under which a document is saved, and so the station of its rows that name none.
class DocumentName {
public:
    DocumentName(const HttpSettings& settings, const std::string& chosen)
        : m_url(QString::fromStdString(settings.address)), m_usual(usualName(m_url)),
          m_identity(settings.user + '@' + settings.address + ' ' + chosen),
          m_station(m_identity, inputNameOf(m_usual), {folder(), plain(m_url.host())})
    {
    }

    std::string text() const
    {
        const std::string extension = std::filesystem::path(m_usual).extension();
        if (m_station.text() == inputNameOf(m_usual)) {
            return m_usual;
        }
        // Without an extension, the name would lose what follows its own last dot.
        return m_station.text() + (extension.empty() || hasPackedName(m_usual) ? ".txt" + extension : extension);
    }

    /// Frees the names of members that the last version did not have.
    void startVersion()
    {
        if (!m_members.empty()) {
            m_membersBefore = std::exchange(m_members, {});
        }
    }

    /// The station of the document's own rows, or of those of one member if it is an archive.
    const std::string& stationOf(const std::string& name)
    {
        if (name == m_station.text() || name == inputNameOf(m_usual)) {
            return m_station.text();
        }
        auto member = m_members.find(name);
        if (member == m_members.end()) {
            const InputName claimed(m_identity + '\n' + name, name, {m_station.text(), folder(), plain(m_url.host())});
            member = m_members.emplace(name, claimed).first;
        }
        return member->second.text();
    }

private:
    std::string folder() const { return plain(m_url.path().section('/', -2, -2)); }

    static std::string plain(QString name)
    {
        return name.remove(QRegularExpression(R"(^\.+|[/\x00])")).right(60).toStdString();
    }

    static std::string usualName(const QUrl& url)
    {
        const std::string name = plain(url.fileName());
        return name.empty() ? QString(url.host()).replace('.', '-').toStdString() : name;
    }

    QUrl m_url;
    std::string m_usual;
    std::string m_identity;
    InputName m_station;
    std::map<std::string, InputName> m_members;
    std::map<std::string, InputName> m_membersBefore;
};

class HttpSource final : public LiveSource {
public:
    HttpSource(const SourceSpec& spec, HttpSettings settings)
        : LiveSource(spec, "The server's answer has no row with a reading. Choose the readings' column with --value."),
          m_settings(std::move(settings)), m_name(m_settings, InputName::chosenPart(spec.columns))
    {
    }

private:
    void receive(LiveOutput& output) override
    {
        HttpClient client(m_settings);
        RowGatherer rows(output);
        rows.setMayRepeatStore(true);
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
        const std::uint64_t before = output.delivered();
        try {
            readWholeAnswer(client, rows, output);
        } catch (const CutReply&) {
            output.report(LostUpdates{1});
            throw;
        }
        rows.setMayRepeatStore(false);
        const std::string polling = spec().every ? "polling every " + formatDuration(*spec().every) : "fetched once";
        const Time now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
        output.reportLink(LinkEventKind::Up, polling);
        output.reportLink(LinkEventKind::Detail,
                          polling + "; " + std::to_string(output.delivered() - before) + " new at " + formatTime(now));
    }

    /// Where only the end of the connection marks the end of the body, an answer that stops in the middle of a line is
    /// either cut or written that way. It is read only if the answer before it ended at the same place.
    void readWholeAnswer(HttpClient& client, RowGatherer& rows, LiveOutput& output)
    {
        constexpr int mostRequests = 3;
        for (int request = 1; request <= mostRequests; ++request) {
            Download download(m_name.text(), output, m_badRows);
            const HttpClient::Answer answer =
                client.get([&](std::string_view bytes) { download.append(bytes); }, output.stop());
            const bool unchecked = answer == HttpClient::Answer::Unchecked;
            const std::optional<BodyEnd::Shape> end = unchecked ? download.end().openEnd() : std::nullopt;
            const std::optional<BodyEnd::Shape> before = std::exchange(m_lastOpenEnd, end);
            const bool alike = request > 1 && end && end->resembles(*before);
            if (request > 1 && !alike) {
                output.dropped(1, "dropped an answer that was cut short");
            }
            if (answer == HttpClient::Answer::Unchanged) {
                return;
            }
            // A last line that has become shorter may be a new reading that is cut, so it needs one more look.
            if (!end || end == before ||
                (alike && (end->lastLine.size() >= before->lastLine.size() || request == mostRequests))) {
                if (read(download, unchecked, rows)) {
                    client.accept();
                }
                return;
            }
        }
        throw CutReply("the answer is cut short");
    }

    /// Returns whether the document is known to be whole, so that its ETag and date may be used.
    bool read(Download& download, bool unchecked, RowGatherer& rows)
    {
        const BodyEnd& end = download.end();
        const bool halfWritten = spec().every && m_lastLine.isHalfWritten(end, WallClock::now());
        if (halfWritten) {
            download.dropLastLine();
        }
        m_name.startVersion();
        // In one version, a station whose clock has been reset looks like a stray. Only the next polls can tell.
        download.read(spec().columns, spec().every ? Strays::Keep : Strays::Refuse, m_newRows, rows,
                      std::bind_front(&DocumentName::stationOf, &m_name));
        // A cut between two lines does not show, and with that answer's ETag the rest would never come.
        const bool repeated = std::exchange(m_lastChecksum, end.checksum()) == end.checksum();
        return (!unchecked || repeated) && !halfWritten && !download.isCutArchive();
    }

    HttpSettings m_settings;
    DocumentName m_name;
    /// Of the last answer, if it was unchecked.
    std::optional<BodyEnd::Shape> m_lastOpenEnd;
    /// Of the last document that was read.
    std::optional<std::uint32_t> m_lastChecksum;
    LastLineWatch m_lastLine;
    NewRows m_newRows;
    NewBadRows m_badRows;
};

} // namespace

std::unique_ptr<Source> createHttpSource(const SourceSpec& spec)
{
    return std::make_unique<HttpSource>(spec, HttpSettings(Url::parse(spec.inputs.front())));
}

} // namespace tidemark
