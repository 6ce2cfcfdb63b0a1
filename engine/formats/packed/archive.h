#pragma once

#include "engine/formats/packed/unpacking.h"

#include <exception>
#include <optional>
#include <vector>

struct archive; // NOLINT(readability-identifier-naming): libarchive's

namespace tidemark {

bool startsLikeZip(std::string_view start);
bool startsLikeTar(std::string_view start);

/// Goes once through the files of a zip or tar archive, in the order in which they are stored. Its functions throw
/// InputError with the cause alone, and NotData if the archive is cut short.
class Archive {
public:
    static constexpr std::size_t mostMembers = 100'000;

    struct Member {
        /// A relative path in UTF-8, without "." and "..".
        std::string name;
        std::uint64_t bytes = 0;
        /// Why it cannot be read. Empty if it can.
        std::string_view refusal;
    };

    /// A tar file may be compressed, and a zip file may not. What is read of the members counts against the limit.
    Archive(const std::string& path, std::shared_ptr<UnpackLimit> limit);

    /// Nothing at the end. Throws if the sizes that the members state pass the limit together.
    std::optional<Member> next();
    /// The bytes of the member that next() has returned, valid until it is called again.
    std::unique_ptr<ByteSource> openMember();

    /// Returns whether to go on with a tar file, which has to be unpacked even to skip its members.
    void setGoOn(std::function<bool()> goOn) { m_goOn = std::move(goOn); }

private:
    class MemberBytes;

    void openTar();
    std::optional<Member> finish();
    [[noreturn]] void fail() const;

    /// Null for a zip file.
    std::unique_ptr<ByteSource> m_tar;
    std::unique_ptr<archive, int (*)(archive*)> m_archive;
    std::shared_ptr<UnpackLimit> m_limit;
    /// A copy of the limit that counts the sizes which the members claim, so that a bomb is refused before it unpacks.
    UnpackLimit m_stated;
    std::function<bool()> m_goOn = [] { return true; };
    /// An exception cannot pass through libarchive.
    std::exception_ptr m_failure;
    bool m_tarEnded = false;
    std::size_t m_entries = 0;
    Member m_member;
};

/// All members of a zip file, whose data is not read for this.
std::vector<Archive::Member> listZip(const std::string& path, std::shared_ptr<UnpackLimit> limit);

} // namespace tidemark
