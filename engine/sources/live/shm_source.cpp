#include "engine/net/link_error.h"
#include "engine/net/shm_ring.h"
#include "engine/sources/live/byte_stream.h"
#include "engine/sources/live/live_source.h"

#include <thread>
#include <utility>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

class ShmSource final : public LiveSource {
public:
    ShmSource(const SourceSpec& spec, const std::string& name)
        : LiveSource(spec,
                     "Start a producer as the same user, or try: tidemark send sim:ocean --speed 1 --to shm://" + name),
          m_name(name)
    {
    }

private:
    void receive(LiveOutput& output) override
    {
        RowGatherer rows(output);
        ByteStream stream(output.title(), output.title(), spec().columns, Medium::Link, rows);
        stream.takeOver(); // The ring itself stays.
        keepTrying(output, [&] {
            ShmRing ring(m_name, ShmRing::Role::Reader);
            output.reportLink(LinkEventKind::Up, "waiting for a producer");
            try {
                read(ring, stream, output);
            } catch (const DamagedRing&) {
                ring.repair();
                output.report(LostUpdates{1}); // How many the ring held is not known.
                stream.finish();
                throw;
            } catch (const LinkError&) {
                stream.finish();
                throw;
            }
        });
        stream.stopAndLeave(stream.name(), -1);
    }

    /// A producer makes no system call, so the ring is polled: often while data flows, and less often when it has not.
    void read(ShmRing& ring, ByteStream& stream, LiveOutput& output)
    {
        bool hadProducer = false;
        Instant lastData;
        for (Instant nextPeerCheck; !output.stopping();) {
            const Instant now = WallClock::now();
            const bool checkPeer = now >= nextPeerCheck;
            const bool hasProducer = checkPeer ? ring.hasPeer() : hadProducer;
            if (hasProducer && !hadProducer) {
                output.reportLink(LinkEventKind::Event, "a producer has connected");
                output.reportLink(LinkEventKind::Detail, "connected to a producer");
            }
            const bool any = readWritten(ring, stream, output);
            if (std::exchange(hadProducer, hasProducer) && !hasProducer) {
                stream.finish();
                output.reportLink(LinkEventKind::Event, "the producer has left");
                output.reportLink(LinkEventKind::Detail, "waiting for a producer");
            }
            if (checkPeer && !any) {
                ring.checkFile();
            }
            nextPeerCheck = checkPeer ? now + pollInterval : nextPeerCheck;
            lastData = any ? now : lastData;
            if (!any) {
                std::this_thread::sleep_for(now - lastData < 100ms ? 20us : 1000us);
            }
        }
    }

    /// Always reads to the end of a write, so that the ring's next reader starts at the beginning of a frame.
    bool readWritten(ShmRing& ring, ByteStream& stream, LiveOutput& output)
    {
        const std::size_t written = ring.unread();
        for (std::size_t left = written; left > 0;) {
            const std::string_view bytes = ring.peek(std::min(left, ReadBuffer::bytes));
            stream.feed(written <= mostCopied ? copyOut(ring, bytes) : bytes);
            ring.release(bytes.size());
            left -= bytes.size();
        }
        if (const std::uint64_t dropped = ring.takeDropped(); dropped > 0) {
            output.dropped(dropped, "the producer dropped updates because the ring was full");
        }
        return written > 0;
    }

    /// A delivery may wait for long, as when the source is paused, and the ring's file can change meanwhile. So the
    /// bytes are copied for as long as the reader keeps up, which is when it has the time.
    std::string_view copyOut(const ShmRing& ring, std::string_view bytes)
    {
        m_copy = bytes;
        ring.checkMemory();
        return m_copy;
    }

    static constexpr std::size_t mostCopied = std::size_t{64} << 10;

    std::string m_name;
    std::string m_copy;
};

} // namespace

std::unique_ptr<Source> createShmSource(const SourceSpec& spec)
{
    return std::make_unique<ShmSource>(spec, ringName(Url::parse(spec.inputs.front())));
}

} // namespace tidemark
