// tidemark(COMMAND, ...) for Octave and MATLAB. tidemark.m describes the commands.

#include "readings.h"

#include <tidemark/index.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <map>

namespace tidemark::mex {
namespace {

using Inputs = std::span<const mxArray* const>;
/// The outputs that the caller asked for, or one for `ans` if it asked for none.
using Outputs = std::span<mxArray*>;

/// Up to here, a double holds every whole number.
constexpr std::uint64_t largestWhole = std::uint64_t{1} << 53;

struct OpenIndex {
    Index index;
    Index::Precision precision;
};

std::map<std::uint64_t, OpenIndex> indexes;

/// Never the same twice, even after `clear` has unloaded the gateway, so a stale handle cannot name a new index.
std::uint64_t newHandle()
{
    using namespace std::chrono;
    static std::uint64_t last = duration_cast<microseconds>(steady_clock::now().time_since_epoch()).count();
    return ++last;
}

auto entryOf(const mxArray* handle)
{
    const auto found = indexes.find(wholeNumberOf(handle, "the handle", 0, largestWhole));
    if (found == indexes.end()) {
        throw Error("tidemark:handle", "this handle is not that of an open index; it may have been closed");
    }
    return found;
}

/// Stations are numbered from 1 in the interpreter, and from 0 in the index.
std::uint32_t stationOf(const mxArray* argument)
{
    return static_cast<std::uint32_t>(wholeNumberOf(argument, "the station", 1, Index::stationLimit) - 1);
}

template <class Number>
mxArray* arrayOf(std::span<const Number> values, bool asColumn)
{
    const auto size = static_cast<mwSize>(values.size());
    const mxClassID numberClass = std::is_same_v<Number, float> ? mxSINGLE_CLASS : mxDOUBLE_CLASS;
    mxArray* const array = mxCreateNumericMatrix(asColumn ? size : 1, asColumn ? 1 : size, numberClass, mxREAL);
    std::ranges::copy(values, static_cast<Number*>(mxGetData(array)));
    return array;
}

void giveResult(const Index& index, Outputs out)
{
    out[0] = index.isWide() ? arrayOf(index.quantiles<double>(), false) : arrayOf(index.quantiles(), false);
    if (out.size() > 1) {
        out[1] = mxCreateDoubleScalar(static_cast<double>(index.size()));
    }
}

Index::Precision precisionOf(const mxArray* argument)
{
    using enum Index::Precision;
    const std::map<std::string, Index::Precision> names = {{"auto", Auto}, {"single", Single}, {"double", Double}};
    const auto found = names.find(textOf(argument, "the precision"));
    if (found == names.end()) {
        throw std::invalid_argument("the precision must be 'auto', 'single' or 'double'");
    }
    return found->second;
}

void setOption(Index::Options& options, Index::Precision& precision, std::string name, const mxArray* value)
{
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (name == "quantiles") {
        options.percentages = doublesOf(value, "the quantiles");
    } else if (name == "device") {
        options.device = static_cast<int>(wholeNumberOf(value, "the device", 0, 1023));
    } else if (name == "precision") {
        precision = precisionOf(value);
    } else if (name == "backend") {
        using enum Index::Backend;
        const std::map<std::string, Index::Backend> backends = {{"auto", Auto}, {"cuda", Cuda}, {"cpu", Cpu}};
        const auto found = backends.find(textOf(value, "the backend"));
        if (found == backends.end()) {
            throw std::invalid_argument("the backend must be 'auto', 'cuda' or 'cpu'");
        }
        options.backend = found->second;
    } else {
        throw std::invalid_argument("there is no option '" + name +
                                    "'; there are 'quantiles', 'backend', 'device' and 'precision'");
    }
}

void create(Inputs in, Outputs out)
{
    if (in.size() % 2 != 0) {
        throw std::invalid_argument("options come in pairs of a name and a value");
    }
    Index::Options options;
    Index::Precision precision = Index::Precision::Auto;
    for (std::size_t i = 0; i < in.size(); i += 2) {
        setOption(options, precision, textOf(in[i], "an option's name"), in[i + 1]);
    }
    const auto& [handle, opened] = *indexes.emplace(newHandle(), OpenIndex{Index(options, precision), precision}).first;
    if (indexes.size() == 1) {
        mexLock(); // Otherwise `clear` would unload the gateway and destroy the open indexes.
        mexAtExit([] { indexes.clear(); });
    }
    out[0] = mxCreateDoubleScalar(static_cast<double>(handle));
    if (out.size() > 1) {
        out[1] = mxCreateString(opened.index.description().c_str());
    }
}

void applyUpdate(OpenIndex& target, std::uint32_t station, Index::Numbers readings, Outputs out)
{
    if (target.precision == Index::Precision::Auto && std::ranges::any_of(readings.doubles(), changesAsSingle)) {
        target.index.widen();
    }
    target.index.update(station, readings);
    giveResult(target.index, out);
}

void update(Inputs in, Outputs out)
{
    OpenIndex& target = entryOf(in[0])->second;
    Converted room;
    applyUpdate(target, stationOf(in[1]), readingsOf(in[2], room), out);
}

void updateFromFile(Inputs in, Outputs out)
{
    OpenIndex& target = entryOf(in[0])->second;
    const std::uint32_t station = stationOf(in[1]);
    const std::string path = textOf(in[2], "the file's name");
    const std::uint64_t offset = wholeNumberOf(in[3], "the offset", 0, largestWhole);
    const std::uint64_t count = wholeNumberOf(in[4], "the count", 0, Index::readingLimit);
    const Converted readings = readFromFile(path, offset, count, in.size() > 5 ? textOf(in[5], "the class") : "single");
    applyUpdate(target, station, readings.view(), out);
}

void quantiles(Inputs in, Outputs out)
{
    giveResult(entryOf(in[0])->second.index, out);
}

template <class Number>
void giveSorted(const Index::SortedOf<Number>& arrays, Outputs out)
{
    out[0] = arrayOf(arrays.values, true);
    if (out.size() > 1) {
        out[1] = mxCreateNumericMatrix(static_cast<mwSize>(arrays.stations.size()), 1, mxUINT32_CLASS, mxREAL);
        std::ranges::transform(arrays.stations, static_cast<std::uint32_t*>(mxGetData(out[1])),
                               [](std::uint32_t station) { return station + 1; });
    }
}

void sorted(Inputs in, Outputs out)
{
    Index& index = entryOf(in[0])->second.index;
    if (index.isWide()) {
        giveSorted(index.sorted<double>(), out);
    } else {
        giveSorted(index.sorted(), out);
    }
}

void memory(Inputs in, Outputs out)
{
    const Index& index = entryOf(in[0])->second.index;
    const Index::Memory use = index.memory();
    std::array fields = {"where", "index", "used", "total"};
    out[0] = mxCreateStructMatrix(1, 1, fields.size(), fields.data());
    mxSetFieldByNumber(out[0], 0, 0, mxCreateString(index.onGpu() ? "device" : "host"));
    for (int field = 1; const std::size_t bytes : {use.indexBytes, use.usedBytes, use.totalBytes}) {
        mxSetFieldByNumber(out[0], 0, field++, mxCreateDoubleScalar(static_cast<double>(bytes)));
    }
}

void close(Inputs in, Outputs /*out*/)
{
    indexes.erase(entryOf(in[0]));
    if (indexes.empty()) {
        mexUnlock();
    }
}

struct Command {
    std::string_view name;
    void (*run)(Inputs, Outputs);
    std::size_t leastInputs;
    std::size_t mostInputs;
    std::size_t mostOutputs;
    const char* usage;
};

constexpr auto commands = std::to_array<Command>({
    {"create", create, 0, 8, 2, "[h, backend] = tidemark('create', NAME, VALUE, ...)"},
    {"update", update, 3, 3, 2, "[q, count] = tidemark('update', h, station, readings)"},
    {"update_file", updateFromFile, 5, 6, 2,
     "[q, count] = tidemark('update_file', h, station, file, offset, count, class)"},
    {"quantiles", quantiles, 1, 1, 2, "[q, count] = tidemark('quantiles', h)"},
    {"sorted", sorted, 1, 1, 2, "[values, stations] = tidemark('sorted', h)"},
    {"memory", memory, 1, 1, 1, "m = tidemark('memory', h)"},
    {"close", close, 1, 1, 0, "tidemark('close', h)"},
});

void dispatch(Inputs in, mxArray** outputs, std::size_t wanted)
{
    const std::string name = in.empty() ? "" : textOf(in[0], "the command");
    const auto* const command = std::ranges::find(commands, name, &Command::name);
    if (command == commands.end()) {
        throw std::invalid_argument(
            "the command must be create, update, update_file, quantiles, sorted, memory or close");
    }
    in = in.subspan(1);
    if (in.size() < command->leastInputs || in.size() > command->mostInputs || wanted > command->mostOutputs) {
        throw std::invalid_argument(std::string("call it as ") + command->usage);
    }
    command->run(in, {outputs, std::max<std::size_t>(wanted, 1)});
}

} // namespace
} // namespace tidemark::mex

void mexFunction(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[])
{
    // Raising the error may skip destructors, so nothing on the stack may need one by then.
    static std::string message;
    const char* identifier = "tidemark:failed";
    try {
        tidemark::mex::dispatch({prhs, static_cast<std::size_t>(nrhs)}, plhs, nlhs);
        return;
    } catch (const tidemark::mex::Error& error) {
        identifier = error.identifier();
        message = error.what();
    } catch (const std::invalid_argument& error) {
        identifier = "tidemark:argument";
        message = error.what();
    } catch (const std::exception& error) {
        message = error.what();
    }
    mexErrMsgIdAndTxt(identifier, "%s", message.c_str());
}
