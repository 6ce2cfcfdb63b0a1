// InfluxDB's line protocol: weather,site=b2 temp=2.5,count=3i 1767225600000000000

#include "engine/core/text.h"
#include "engine/formats/records/pair_parser.h"
#include "engine/formats/records/record.h"
#include "engine/formats/time/date_text.h"

#include <algorithm>
#include <charconv>

namespace tidemark {
namespace {

bool isMoment(std::string_view text)
{
    return text.find(':') != std::string_view::npos && looksLikeDate(text);
}

class ProtocolLine {
public:
    ProtocolLine(std::string_view line, PairLine& into) : m_rest(line), m_line(into), m_pairs(into.pairs) {}

    bool split()
    {
        // With these in it, the start is rather that of a labelled line.
        const std::string_view measurement = takeName(", ", ", ");
        if (measurement.empty() || measurement.find_first_of("=\t") != std::string_view::npos ||
            measurement.ends_with(':') || isMoment(measurement)) {
            return false;
        }
        while (take(',')) {
            if (!takeTag()) {
                return false;
            }
        }
        m_line.isDistinct = !m_pairs.empty();
        nameSeries(measurement);
        if (!takeSpaces()) {
            return false;
        }
        do {
            if (!takeField()) {
                return false;
            }
        } while (take(','));
        return m_rest.empty() || (takeSpaces() && takeTime());
    }

private:
    bool has(std::string_view name) const { return std::ranges::count(m_pairs, name, &PairLine::Pair::name) > 0; }

    bool take(char c)
    {
        const bool found = m_rest.starts_with(c);
        m_rest.remove_prefix(found ? 1 : 0);
        return found;
    }

    bool takeSpaces()
    {
        const std::size_t spaces = std::min(m_rest.find_first_not_of(' '), m_rest.size());
        m_rest.remove_prefix(spaces);
        return spaces > 0;
    }

    /// The text up to one of `ends`. A backslash before one of `escaped` stands for that; before another, for itself.
    std::string_view takeName(std::string_view ends, std::string_view escaped)
    {
        const auto isIn = [](std::string_view set, char c) { return std::ranges::find(set, c) != set.end(); };
        std::string plain;
        std::size_t copied = 0;
        std::size_t at = 0;
        for (; at < m_rest.size() && !isIn(ends, m_rest[at]); ++at) {
            if (m_rest[at] == '\\' && at + 1 < m_rest.size() && isIn(escaped, m_rest[at + 1])) {
                plain += m_rest.substr(copied, at - copied);
                copied = ++at;
            }
        }
        const std::string_view last = m_rest.substr(copied, at - copied);
        m_rest.remove_prefix(at);
        return copied == 0 ? last : m_line.keep(plain.append(last));
    }

    std::string_view takeKey()
    {
        const std::string_view key = takeName(",= ", ",= ");
        return take('=') ? key : std::string_view();
    }

    bool takeTag()
    {
        const std::string_view key = takeKey();
        m_pairs.push_back({key, takeName(", ", ",= ")});
        return !key.empty() && !m_pairs.back().text.empty();
    }

    /// A series is its tags, in whatever order they are written.
    void nameSeries(std::string_view measurement)
    {
        std::ranges::sort(m_pairs, {}, &PairLine::Pair::name);
        const bool hidden = has("measurement");
        if (m_pairs.size() == 1) {
            m_pairs.push_back({"_series", m_pairs.front().text});
        } else if (!m_pairs.empty()) {
            std::string name;
            std::ranges::for_each(
                m_pairs, [&](std::string_view value) { addNamePart(name, value); }, &PairLine::Pair::text);
            m_pairs.push_back({"_series", m_line.keep(std::move(name))});
        }
        m_pairs.push_back({"_measurement", measurement});
        if (!hidden) {
            m_pairs.push_back({"measurement", measurement});
        }
    }

    bool takeField()
    {
        const std::string_view key = takeKey();
        if (take('"')) {
            m_pairs.push_back({key, takeName("\"", "\"\\")});
            m_line.endsInString = m_rest.empty() && !key.empty();
            return take('"') && !key.empty();
        }
        std::string_view value = takeName(", ", {});
        const bool isTrue = sameName(value, "t") || sameName(value, "true");
        if (isTrue || sameName(value, "f") || sameName(value, "false")) {
            m_pairs.push_back({key, isTrue ? "1" : "0"});
            return !key.empty();
        }
        if (value.find_last_not_of("-0123456789") == value.size() - 1 &&
            (value.ends_with('i') || value.ends_with('u'))) {
            value.remove_suffix(1);
            m_line.isDistinct = true;
        }
        m_pairs.push_back({key, value, true});
        double number = 0;
        return !key.empty() && readNumber(value, number);
    }

    /// The precision is not in the line, and senders differ in it. So each time's size gives its unit, as for Unix
    /// times.
    bool takeTime()
    {
        std::int64_t count = 0;
        const std::from_chars_result read = std::from_chars(m_rest.begin(), m_rest.end(), count);
        if (read.ec != std::errc() || read.ptr != m_rest.end() || count == INT64_MIN) {
            return false;
        }
        std::int64_t nanoseconds = 1'000'000'000;
        for (std::int64_t limit = 100'000'000'000; nanoseconds > 1 && std::abs(count) >= limit; nanoseconds /= 1000) {
            limit *= nanoseconds > 1000 ? 1000 : 1;
        }
        if (__builtin_mul_overflow(count, nanoseconds, &count)) {
            return false;
        }
        m_line.stamp = Time(Duration(count));
        m_line.isDistinct = true;
        m_pairs.push_back({"_time", m_rest});
        if (!has("time")) {
            m_pairs.push_back({"time", m_rest});
        }
        return true;
    }

    std::string_view m_rest;
    PairLine& m_line;
    std::vector<PairLine::Pair>& m_pairs;
};

bool splitProtocolLine(std::string_view line, PairLine& into)
{
    return line.find('=') != std::string_view::npos && ProtocolLine(line, into).split();
}

} // namespace

const PairFormat lineProtocol{"InfluxDB line protocol", splitProtocolLine, "weather,site=b2 temp=2.5 1767225600",
                              "_series"};

std::unique_ptr<LineParser> openLineProtocolParser(const ParserSetup& setup)
{
    return openPairParser(setup, lineProtocol);
}

} // namespace tidemark
