#include "engine/sources/files/archive_files.h"

#include "engine/core/input_error.h"
#include "engine/formats/packed/compression.h"
#include "engine/formats/signatures.h"
#include "engine/formats/xlsx/workbook.h"
#include "engine/sources/files/spill_file.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

namespace fs = std::filesystem;

using Members = std::vector<Archive::Member>;

bool isHiddenMember(const Archive::Member& member)
{
    return std::ranges::any_of(fs::path(member.name), [](const fs::path& part) {
        return part.string().starts_with('.') || part == "__MACOSX";
    });
}

OpenBytes failingWith(const std::exception_ptr& failure)
{
    return [failure]() -> std::unique_ptr<ByteSource> { std::rethrow_exception(failure); };
}

class SpilledBytes final : public ByteSource {
public:
    SpilledBytes(const SpillFile& spill, std::uint64_t start, std::uint64_t size)
        : m_spill(spill), m_start(start), m_size(size)
    {
    }

private:
    std::size_t fill(std::span<char> room) override
    {
        room = room.first(std::min<std::uint64_t>(room.size(), m_size - m_read));
        m_spill.read(m_start + m_read, room);
        m_read += room.size();
        return room.size();
    }

    double shareFilled() const override { return static_cast<double>(m_read) / static_cast<double>(m_size + 1); }

    const SpillFile& m_spill;
    std::uint64_t m_start;
    std::uint64_t m_size;
    std::uint64_t m_read = 0;
};

/// Throws UnpacksTooFar. Other faults are left for the reading, which names their members.
void unpackAllMembers(const std::string& path, const UnpackLimit& unused, const StopCheck& stop)
{
    const auto limit = std::make_shared<UnpackLimit>(unused);
    try {
        Archive archive(path, limit);
        while (const std::optional<Archive::Member> member = archive.next()) {
            if (member->refusal.empty() && !isHiddenMember(*member)) {
                for (const auto bytes = unpacked(archive.openMember(), limit); !stop() && !bytes->next().empty();) {
                }
            }
        }
    } catch (const UnpacksTooFar&) {
        throw;
    } catch (const InputError&) { // NOLINT(bugprone-empty-catch): see above.
    }
}

/// An archive can only be read from start to end. Members that come before their turn wait in a temporary file.
class MemberWalk {
public:
    MemberWalk(const DataFile& file, const VisitDataFile& visit, const StopCheck& stop)
        : m_file(file), m_visit(visit), m_stop(stop)
    {
        m_spill.limitMemory(std::uint64_t{64} << 20);
        m_limit->setLookAhead([path = file.path, limit = *m_limit, stop] { unpackAllMembers(path, limit, stop); });
    }

    bool run(MemberOrder order, bool isZip)
    {
        if (isZip || order == MemberOrder::ByName) {
            guard([&] { list(isZip); });
        }
        if (isZip && (isWorkbook(m_members) || documentNamedBy(m_file.path.string(), m_members) != nullptr)) {
            return m_visit(m_file);
        }
        guard([this] { m_archive = openArchive(); });
        if (!(order == MemberOrder::ByName ? visitByName() : visitAsStored())) {
            return false;
        }
        if (!m_failure && !m_visitedAny) {
            m_failure = std::make_exception_ptr(NotData("the archive has no files"));
        }
        return !m_failure || m_visit({m_file.path, 0, failingWith(m_failure), m_limit});
    }

private:
    struct Follower {
        std::unique_ptr<Archive> archive;
        std::size_t passed = 0;
    };

    /// Keeps the first failure of the archive itself, after which it is read no further.
    void guard(const std::function<void()>& read)
    {
        try {
            if (!m_failure) {
                read();
            }
        } catch (const InputError&) {
            m_failure = std::current_exception();
        }
    }

    std::unique_ptr<Archive> openArchive() const
    {
        auto archive = std::make_unique<Archive>(m_file.path, m_limit);
        archive->setGoOn([this] { return !m_stop(); });
        return archive;
    }

    void list(bool isZip)
    {
        if (isZip) {
            m_members = listZip(m_file.path, m_limit);
        } else {
            const std::unique_ptr<Archive> archive = openArchive();
            while (std::optional<Archive::Member> member = archive->next()) {
                m_members.push_back(*std::move(member));
            }
        }
        for (const Archive::Member& member : m_members) {
            m_allBytes += static_cast<double>(member.bytes);
        }
    }

    bool visitAsStored()
    {
        for (std::size_t index = 0;; ++index) {
            std::optional<Archive::Member> member;
            guard([&] { member = m_archive->next(); });
            if (!member) {
                return true;
            }
            if (!isHiddenMember(*member) && !visitMember(*member, openCurrent(index))) {
                return false;
            }
        }
    }

    bool visitByName()
    {
        std::vector<std::pair<fs::path, std::size_t>> turns;
        for (std::size_t index = 0; index < m_members.size(); ++index) {
            if (!isHiddenMember(m_members[index])) {
                turns.emplace_back(m_members[index].name, index);
            }
        }
        std::ranges::sort(turns);
        for (const auto& turn : turns) {
            const std::size_t index = turn.second;
            guard([&] { reach(index); });
            if (m_stop() || (!m_failure && !visitMember(m_members[index], m_reached[index]))) {
                return false;
            }
        }
        return true;
    }

    void reach(std::size_t wanted)
    {
        for (std::size_t index = m_reached.size(); index <= wanted && !m_stop(); ++index) {
            if (!m_archive->next()) {
                throw InputError("it has changed while it was read");
            }
            if (index == wanted) {
                m_reached.push_back(openCurrent(index));
            } else {
                m_reached.push_back(isHiddenMember(m_members[index]) ? nullptr : spillCurrent());
            }
        }
    }

    OpenBytes spillCurrent()
    {
        const std::uint64_t start = m_spill.size();
        try {
            const std::unique_ptr<ByteSource> bytes = m_archive->openMember();
            for (std::string_view piece; !m_stop() && !(piece = bytes->next()).empty();) {
                m_spill.append(piece);
            }
        } catch (const NotData&) {
            return failingWith(std::current_exception());
        }
        return [this, start, size = m_spill.size() - start] {
            return std::make_unique<SpilledBytes>(m_spill, start, size);
        };
    }

    OpenBytes openCurrent(std::size_t index)
    {
        m_currentOpenings = 0;
        return [this, index] { return m_currentOpenings++ == 0 ? m_archive->openMember() : openAgain(index); };
    }

    /// Each further opening of a member has a reader of its own, which moves on to later members.
    std::unique_ptr<ByteSource> openAgain(std::size_t index)
    {
        while (m_followers.size() + 1 < m_currentOpenings) {
            m_followers.push_back({std::make_unique<Archive>(m_file.path, m_file.limitOrNew())});
        }
        Follower& follower = m_followers.at(m_currentOpenings - 2);
        for (; follower.passed <= index; ++follower.passed) {
            follower.archive->next();
        }
        return follower.archive->openMember();
    }

    bool visitMember(const Archive::Member& member, const OpenBytes& open)
    {
        m_visitedAny = true;
        // zip gives the name "-" to what it has read from a pipe.
        const fs::path name =
            member.name.empty() || member.name == "-" ? m_file.path.filename() : fs::path(member.name);
        return m_visit(
            {m_file.path / name, m_file.bytes * static_cast<double>(member.bytes) / m_allBytes, open, m_limit});
    }

    const DataFile& m_file;
    const VisitDataFile& m_visit;
    const StopCheck& m_stop;
    std::shared_ptr<UnpackLimit> m_limit = m_file.limitOrNew();
    Members m_members;
    double m_allBytes = 1;
    std::unique_ptr<Archive> m_archive;
    std::vector<Follower> m_followers;
    /// How to open each member that the archive has come to.
    std::vector<OpenBytes> m_reached;
    SpillFile m_spill;
    std::size_t m_currentOpenings = 0;
    bool m_visitedAny = false;
    std::exception_ptr m_failure;
};

} // namespace

bool forEachMember(const DataFile& file, const VisitDataFile& visit, MemberOrder order, const StopCheck& stop)
{
    const std::string start = startOfFile(file.path);
    const bool isZip = startsLikeZip(start);
    bool isTar = false;
    try {
        const bool compressed = compressionOfSignature(start) != nullptr;
        isTar = !isZip && (compressed ? startsLikeTar(openUnpacked(file.path)->start()) : startsLikeTar(start));
    } catch (const InputError&) {
        return visit(file); // Reading it gives the same error, with its name.
    }
    return isZip || isTar ? MemberWalk(file, visit, stop).run(order, isZip) : visit(file);
}

} // namespace tidemark
