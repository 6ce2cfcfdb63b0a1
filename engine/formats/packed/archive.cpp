#include "engine/formats/packed/archive.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/text/line_splitter.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <clocale>
#include <filesystem>

namespace tidemark {
namespace {

constexpr const char* archiveIsCut = "the archive is cut short, so some of its files are lost; fetch it again";

/// libarchive converts names to the thread's locale, and drops those that it cannot.
int readHeaderInUtf8(archive* reader, archive_entry** entry)
{
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t before = uselocale(utf8);
    const int status = archive_read_next_header(reader, entry);
    uselocale(before);
    return status;
}

std::string plainNameOf(archive_entry* entry)
{
    const char* const stored = archive_entry_pathname(entry);
    std::string name = stored != nullptr ? stored : "";
    std::ranges::replace_if(name, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    if (!simdjson::validate_utf8(name)) { // The zip format lays down this code page for names that are not UTF-8.
        name = decodeTextAs(name, "IBM437");
    }
    std::filesystem::path plain;
    for (const std::string& part : splitList(name, '/')) {
        if (part != "." && part != "..") {
            plain /= part;
        }
    }
    return plain.string();
}

std::string_view refusalOf(archive_entry* entry)
{
    if (archive_entry_is_encrypted(entry) != 0) {
        return "it is encrypted; unpack the archive with its password first";
    }
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) {
        return "it is a link or a device, and those are not followed in an archive; unpack the archive first";
    }
    return {};
}

} // namespace

bool startsLikeZip(std::string_view start)
{
    return start.starts_with("PK\3\4") || start.starts_with("PK\5\6");
}

bool startsLikeTar(std::string_view start)
{
    using namespace std::string_view_literals;
    const std::string_view mark = start.substr(std::min<std::size_t>(start.size(), 257));
    return mark.starts_with("ustar\0"sv) || mark.starts_with("ustar  \0"sv);
}

class Archive::MemberBytes final : public ByteSource {
public:
    explicit MemberBytes(Archive& owner) : m_owner(owner), m_size(owner.m_member.bytes) {}

private:
    std::size_t fill(std::span<char> room) override
    {
        const la_ssize_t got = archive_read_data(m_owner.m_archive.get(), room.data(), room.size());
        if (got < 0) {
            m_owner.fail();
        }
        const auto size = static_cast<std::size_t>(got);
        m_read += size;
        if (m_read > m_size) {
            throw UnpacksTooFar("the archive is damaged: the file unpacks beyond the limit of the size that it states");
        }
        m_owner.m_limit->count(size);
        if (m_watch.seesBomb(static_cast<std::uint64_t>(archive_filter_bytes(m_owner.m_archive.get(), -1)), m_read)) {
            m_owner.m_limit->lookAhead();
        }
        return size;
    }

    double shareFilled() const override { return static_cast<double>(m_read) / static_cast<double>(m_size + 1); }

    Archive& m_owner;
    std::uint64_t m_size;
    std::uint64_t m_read = 0;
    BombWatch m_watch;
};

Archive::Archive(const std::string& path, std::shared_ptr<UnpackLimit> limit)
    : m_tar(openUnpacked(path)), m_archive(archive_read_new(), archive_read_free), m_limit(std::move(limit)),
      m_stated(*m_limit)
{
    if (!m_archive) {
        throw std::bad_alloc();
    }
    if (!startsLikeZip(m_tar->start())) {
        openTar();
        return;
    }
    m_tar.reset();
    archive_read_support_format_zip_seekable(m_archive.get());
    archive_read_set_format_option(m_archive.get(), "zip", "mac-ext", nullptr);
    if (archive_read_open_filename(m_archive.get(), path.c_str(), std::size_t{16} << 10) != ARCHIVE_OK) {
        throw NotData("the zip archive is cut short, damaged or empty: it has no list of its files at its end");
    }
}

void Archive::openTar()
{
    const auto read = [](archive* /*reader*/, void* data, const void** piece) -> la_ssize_t {
        auto& self = *static_cast<Archive*>(data);
        try {
            if (!self.m_goOn()) {
                throw NotData("it was not read to its end");
            }
            const std::string_view bytes = self.m_tar->next();
            self.m_tarEnded = bytes.empty();
            *piece = bytes.data();
            return std::ssize(bytes);
        } catch (...) {
            self.m_failure = std::current_exception();
            return ARCHIVE_FATAL;
        }
    };
    archive_read_support_format_tar(m_archive.get());
    if (archive_read_open(m_archive.get(), this, nullptr, read, nullptr) != ARCHIVE_OK) {
        fail();
    }
}

void Archive::fail() const
{
    if (m_failure) {
        std::rethrow_exception(m_failure);
    }
    if (m_tarEnded) {
        throw NotData(archiveIsCut);
    }
    const char* const said = archive_error_string(m_archive.get());
    const std::string_view cause = said != nullptr ? said : "";
    if (cause.starts_with("Unsupported ZIP compression")) {
        throw InputError(
            fmt::format("it is packed in a way that is not read, so unpack it first: {}", inQuotes(cause)));
    }
    throw InputError(fmt::format("the archive is damaged: {}", inQuotes(cause)));
}

std::optional<Archive::Member> Archive::next()
{
    for (archive_entry* entry = nullptr;;) {
        const int status = readHeaderInUtf8(m_archive.get(), &entry);
        if (status == ARCHIVE_EOF) {
            return finish();
        }
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            fail();
        }
        if (++m_entries > mostMembers) {
            throw InputError(
                fmt::format("the archive has more than the limit of {} files; unpack it first", mostMembers));
        }
        if (archive_entry_filetype(entry) != AE_IFDIR) {
            m_member = {plainNameOf(entry), static_cast<std::uint64_t>(archive_entry_size(entry)), refusalOf(entry)};
            m_stated.count(m_member.bytes);
            return m_member;
        }
    }
}

/// A tar file ends with blocks of zeros, and the checksum of its compression comes after those.
std::optional<Archive::Member> Archive::finish()
{
    if (m_tar) {
        m_tar->skipRest();
        if (m_tar->isCut()) {
            throw NotData(archiveIsCut);
        }
    }
    return std::nullopt;
}

std::unique_ptr<ByteSource> Archive::openMember()
{
    if (!m_member.refusal.empty()) {
        throw NotData(std::string(m_member.refusal));
    }
    return std::make_unique<MemberBytes>(*this);
}

std::vector<Archive::Member> listZip(const std::string& path, std::shared_ptr<UnpackLimit> limit)
{
    std::vector<Archive::Member> members;
    Archive zip(path, std::move(limit));
    while (std::optional<Archive::Member> member = zip.next()) {
        members.push_back(*std::move(member));
    }
    return members;
}

} // namespace tidemark
