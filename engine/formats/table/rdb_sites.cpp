#include "engine/formats/table/rdb_sites.h"

#include "engine/core/text.h"
#include "engine/formats/table/header_comments.h"
#include "engine/formats/table/table_shape.h"
#include "engine/formats/text/csv_cells.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

bool isLineOfFormats(std::string_view line)
{
    CsvCells splitter('\t');
    return splitter.addLine(line) == CsvCells::Outcome::Complete && areColumnFormats(withoutEmptyEnd(splitter.cells()));
}

class SiteSeeker final : public LineParser {
public:
    SiteSeeker(ParserSetup setup, const ColumnError& lack, OpenParser* open)
        : m_setup(std::move(setup)), m_lack(lack.what()), m_open(open), m_layout{"CSV", lack.columns(), {}, {}, {}}
    {
        m_setup.head = {};
    }

    const Layout& layout() const override { return m_parser ? m_parser->layout() : m_layout; }

    std::string_view openEndOf(std::string_view line) const override
    {
        return m_parser ? m_parser->openEndOf(line) : std::string_view();
    }

    void parse(std::string_view line, std::size_t number) override
    {
        if (m_parser) {
            m_parser->parse(line, number);
        } else if (!trimmed(line).empty() && !line.starts_with('#')) {
            hold({std::string(line), number});
        }
    }

    void finish() override
    {
        if (!m_parser) {
            settle(m_held.size());
        }
        if (!m_parser) {
            throw ColumnError(m_lack, m_layout.columns);
        }
        m_parser->finish();
    }

private:
    struct HeldLine {
        std::string text;
        std::size_t number = 0;
    };

    /// A header shows only by the line of formats under it, so the last line always stays.
    void hold(HeldLine line)
    {
        constexpr std::size_t mostLines = 50;
        constexpr std::size_t mostBytes = std::size_t{1} << 20;
        const bool startsSite = !m_held.empty() && isLineOfFormats(line.text);
        m_heldBytes += line.text.size();
        m_held.push_back(std::move(line));
        if (startsSite) {
            settle(m_held.size() - 2);
        } else if (m_held.size() > mostLines || (m_heldBytes > mostBytes && m_held.size() > 3)) {
            settle(m_held.size() - 1);
        }
    }

    /// The first `count` lines held are of one site. They either open the parser, or are passed over.
    void settle(std::size_t count)
    {
        const bool headed = count >= 2 && isLineOfFormats(m_held[1].text);
        if (headed && tryToOpen(count)) {
            readHeld();
            return;
        }
        for (const HeldLine& row : std::span(m_held).first(count).subspan(headed ? 2 : 0)) {
            if (m_passed.empty() || m_passed.back().second != row.number) {
                m_passed.emplace_back(row.number, row.number);
            }
            ++m_passed.back().second;
        }
        m_held.erase(m_held.begin(), m_held.begin() + static_cast<std::ptrdiff_t>(count));
        m_heldBytes = 0;
    }

    bool tryToOpen(std::size_t count)
    {
        std::vector<std::string_view> head(count);
        std::ranges::transform(std::span(m_held).first(count), head.begin(),
                               [](const HeldLine& line) { return std::string_view(line.text); });
        ParserSetup setup = m_setup;
        setup.head = head;
        try {
            m_parser = m_open(setup);
        } catch (const ColumnError&) {
            return false;
        }
        return true;
    }

    void readHeld()
    {
        const std::string cause = "under this site's header: " + m_lack;
        for (const auto& [first, end] : m_passed) {
            for (std::size_t number = first; number < end; ++number) {
                m_setup.sink.badRow(number, cause);
            }
        }
        for (const HeldLine& line : std::exchange(m_held, {})) {
            parseInto(*m_parser, m_setup.sink, line.text, line.number);
        }
    }

    ParserSetup m_setup;
    std::string m_lack;
    OpenParser* m_open;
    Layout m_layout;
    std::vector<HeldLine> m_held;
    std::size_t m_heldBytes = 0;
    /// Ranges of the numbers of rows. They are reported only once a site is found, since a mistyped name fits none.
    std::vector<std::pair<std::size_t, std::size_t>> m_passed;
    std::unique_ptr<LineParser> m_parser;
};

} // namespace

std::unique_ptr<LineParser> createSiteSeeker(const ParserSetup& setup, const ColumnError& lack, OpenParser* open)
{
    return std::make_unique<SiteSeeker>(setup, lack, open);
}

} // namespace tidemark
