#include "engine/analysis/predictor/cuda/predictor_traits.h"

#include "engine/analysis/predictor/hidden_state.h"
#include "engine/analysis/predictor/prelude/cuda/arguments.h"
#include "engine/core/readings.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <span>
#include <sstream>
#include <vector>

namespace tidemark {
namespace {

/// The rest of the line after the note's name.
std::optional<std::string> noteIn(std::string_view ptx, const std::string& name)
{
    const std::string start = "// tidemark " + name;
    const std::size_t at = ptx.find(start);
    if (at == std::string_view::npos) {
        return std::nullopt;
    }
    const std::string_view rest = ptx.substr(at + start.size());
    return std::string(rest.substr(0, rest.find('\n')));
}

/// A line's words, without the guard that an instruction may begin with.
std::vector<std::string> wordsOf(const std::string& line)
{
    std::istringstream text(line);
    std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
    if (!words.empty() && words.front().starts_with('@')) {
        words.erase(words.begin());
    }
    return words;
}

/// As in ".visible .global .align 4 .b8 name[8] = {...};". The compiler's own begin with "$" or "__".
bool declaresUsersVariable(std::span<const std::string> words)
{
    const auto name = std::ranges::find_if(words, [](const std::string& word) {
        return !word.starts_with('.') && std::isdigit(static_cast<unsigned char>(word[0])) == 0;
    });
    return std::find(words.begin(), name, ".global") != name &&
           (name == words.end() || (!name->starts_with('$') && !name->starts_with("__") && !isPreludesSymbol(*name)));
}

/// Whether this line of tidemarkInspect, or of a function, could do something else if many threads ran it at once.
bool needsAThreadToItself(const std::string& line, std::string_view operation)
{
    const auto has = [&line](std::string_view part) { return line.find(part) != std::string::npos; };
    const auto is = [&operation](std::string_view start) { return operation.starts_with(start); };
    // An access that names no kind of memory goes through a pointer that may lead anywhere, such as into the members.
    if (is("st.") || is("ld.")) {
        return !std::ranges::any_of(std::array{"st.local", "st.param", "st.shared", "ld.local", "ld.param", "ld.shared",
                                               "ld.global", "ld.const"},
                                    is);
    }
    // The declarations are those of shared variables, and of functions such as printf and malloc. The last
    // takes the address of a member.
    constexpr std::array operations = {"atom.",  "red.",  "bar.",    "barrier.", "shfl.",      "vote.",      "match.",
                                       "redux.", "exit;", ".shared", ".extern",  "activemask", "cvta.shared"};
    constexpr std::array registers = {"%tid",    "%ntid", "%ctaid",  "%nctaid", "%laneid",     "%lanemask",
                                      "%warpid", "%smid", "%gridid", "%clock",  "%globaltimer"};
    return std::ranges::any_of(operations, is) || std::ranges::any_of(registers, has);
}

struct CodeFindings {
    bool touchesOnlyItsOwn = true;
    bool declaresVariables = false;
};

CodeFindings findingsIn(std::string_view ptx)
{
    CodeFindings found;
    std::istringstream lines{std::string(ptx)};
    bool skipping = false;
    for (std::string line; std::getline(lines, line);) {
        const std::vector<std::string> words = wordsOf(line);
        found.declaresVariables = found.declaresVariables || declaresUsersVariable(words);
        if (line.find(".entry tidemark") != std::string::npos) {
            skipping = line.find("tidemarkInspect") == std::string::npos;
        }
        const bool declaresOurs = line.starts_with(".extern") && line.find("tidemarkPretended") != std::string::npos;
        if (!skipping && !declaresOurs && !words.empty() && needsAThreadToItself(line, words.front())) {
            found.touchesOnlyItsOwn = false;
        }
        skipping = skipping && line != "}";
    }
    return found;
}

} // namespace

std::size_t PredictorTraits::outputCount() const
{
    return rowBytes / bytesPerReading(outputWidth);
}

std::optional<PredictorTraits> traitsIn(std::string_view ptx)
{
    using namespace tidemark_prelude;
    const std::optional<std::string> names = noteIn(ptx, "outputs ");
    PredictorTraits traits;
    std::size_t outputBytes = 0;
    if (!names || !(std::istringstream(noteIn(ptx, "sizes ").value_or("")) >> traits.stateBytes >>
                    traits.measuredBytes >> traits.rowBytes >> outputBytes)) {
        return std::nullopt;
    }
    traits.outputNames = *names;
    traits.outputWidth = outputBytes == sizeof(double) ? Width::Wide : Width::Narrow;
    traits.scans = noteIn(ptx, "scans").has_value();
    traits.sums = noteIn(ptx, "sums").has_value();
    traits.readsUpdate = noteIn(ptx, "reads update").has_value();
    traits.walks = noteIn(ptx, "walks").has_value();
    const bool fits =
        traits.measuredBytes > 0 ? traits.measuredBytes <= mostMeasuredBytes : traits.stateBytes <= smallStateBytes;
    const CodeFindings found = findingsIn(ptx);
    traits.suitsPass = noteIn(ptx, "may be copied") && fits && found.touchesOnlyItsOwn;
    // One that suits a pass changes nothing but its members, so any variables are constant tables.
    traits.hasOtherVariables = !traits.suitsPass && found.declaresVariables;
    return traits;
}

} // namespace tidemark
