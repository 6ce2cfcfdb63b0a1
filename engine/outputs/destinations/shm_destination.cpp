#include "engine/net/link_error.h"
#include "engine/net/shm_ring.h"
#include "engine/outputs/destinations/destination.h"

#include <thread>

namespace tidemark {
namespace {

class ShmDestination final : public Destination {
public:
    explicit ShmDestination(std::string name) : m_name(std::move(name)) {}

    void open(const StopCheck& /*stop*/) override
    {
        m_ring = std::make_unique<ShmRing>(m_name, ShmRing::Role::Producer);
        if (!m_ring->hasPeer()) {
            throw LinkError("the ring has no reader");
        }
    }

    /// Unread bytes stay in the ring when its reader leaves, so this waits for the next reader and does not fail.
    void send(const Messages& messages, Progress& done, const StopCheck& stop) override
    {
        for (std::string_view left = messages.from(done); !left.empty();) {
            const std::string_view piece = left.substr(0, TIDEMARK_SHM_CAPACITY);
            while (!m_ring->write(piece)) {
                throwIfStopped(stop);
                m_ring->checkFile();
                std::this_thread::sleep_for(std::chrono::microseconds(m_ring->hasPeer() ? 20 : 10'000));
            }
            left.remove_prefix(piece.size());
            done = messages.wholeBefore(left.size());
        }
    }

    void idle() override
    {
        m_ring->checkFile();
        m_ring->checkMemory();
    }

    void close() override { m_ring.reset(); }
    bool losesOnError() const override { return true; }

private:
    std::string m_name;
    std::unique_ptr<ShmRing> m_ring;
};

} // namespace

std::unique_ptr<Destination> createShmDestination(const Url& url, MessageContent /*content*/)
{
    return std::make_unique<ShmDestination>(ringName(url));
}

} // namespace tidemark
