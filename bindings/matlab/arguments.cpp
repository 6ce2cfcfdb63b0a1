#include "arguments.h"

#include <cmath>
#include <memory>

namespace tidemark::mex {
namespace {

bool isRealAndFull(const mxArray* argument)
{
    return mxIsNumeric(argument) && !mxIsComplex(argument) && !mxIsSparse(argument);
}

bool isVector(const mxArray* argument)
{
    return mxIsEmpty(argument) ||
           (mxGetNumberOfDimensions(argument) == 2 && (mxGetM(argument) == 1 || mxGetN(argument) == 1));
}

} // namespace

void checkVector(const mxArray* argument, const std::string& name)
{
    if (!isRealAndFull(argument) || !isVector(argument)) {
        throw std::invalid_argument(name + " must be a vector of real numbers, and not sparse");
    }
}

std::string textOf(const mxArray* argument, const std::string& name)
{
    const bool isRow = mxIsChar(argument) && mxGetM(argument) == 1 && isVector(argument);
    const std::unique_ptr<char, void (*)(void*)> text(isRow ? mxArrayToString(argument) : nullptr, mxFree);
    if (!text) {
        throw std::invalid_argument(name + " must be text in single quotes");
    }
    return text.get();
}

std::uint64_t wholeNumberOf(const mxArray* argument, const std::string& name, std::uint64_t least, std::uint64_t most)
{
    const double number = isRealAndFull(argument) && mxGetNumberOfElements(argument) == 1 ? mxGetScalar(argument) : NAN;
    if (number != std::floor(number) || number < static_cast<double>(least) || number > static_cast<double>(most)) {
        throw std::invalid_argument(name + " must be one whole number from " + std::to_string(least) + " to " +
                                    std::to_string(most));
    }
    return static_cast<std::uint64_t>(number);
}

std::vector<double> doublesOf(const mxArray* argument, const std::string& name)
{
    checkVector(argument, name);
    if (!mxIsDouble(argument)) {
        throw std::invalid_argument(name + " must be of class double");
    }
    const auto* const first = static_cast<const double*>(mxGetData(argument));
    return {first, first + mxGetNumberOfElements(argument)};
}

} // namespace tidemark::mex
