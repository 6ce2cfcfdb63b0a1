#include "engine/formats/text/line_parser.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/text/line_splitter.h"

namespace tidemark {
namespace {

class RefusingParser final : public LineParser {
public:
    RefusingParser(std::string cause, ColumnNames columns) : m_cause(std::move(cause))
    {
        m_layout.columns = std::move(columns);
    }

    void parse(std::string_view line, std::size_t /*number*/) override
    {
        if (!trimmed(line).empty()) {
            throw BadRow(m_cause);
        }
    }

    const Layout& layout() const override { return m_layout; }

private:
    std::string m_cause;
    Layout m_layout;
};

} // namespace

void parseInto(LineParser& parser, RowSink& sink, const std::optional<std::string_view>& line, std::size_t number)
{
    try {
        parser.parse(line.value_or(""), number);
        if (!line) {
            throw BadRow(lineTooLong);
        }
    } catch (const BadRow& bad) {
        sink.badRow(number, bad.what());
    }
}

void passOnLongLine(LineSplitter& splitter, LineParser* parser, std::size_t number)
{
    if (const std::string_view start = splitter.longStart();
        !start.empty() && parser != nullptr && parser->spansLines()) {
        parser->parsePart(start, number);
        splitter.dropLongStart();
    }
}

std::unique_ptr<LineParser> createRefusingParser(std::string cause, ColumnNames columns)
{
    return std::make_unique<RefusingParser>(std::move(cause), std::move(columns));
}

} // namespace tidemark
