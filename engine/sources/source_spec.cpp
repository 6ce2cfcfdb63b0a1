#include "engine/sources/source_spec.h"

#include "engine/core/text.h"
#include "engine/formats/reading_options.h"
#include "engine/net/url.h"
#include "engine/sources/own_options.h"
#include "engine/sources/presets.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace tidemark {
namespace {

std::string shellWord(std::string_view text)
{
    const auto plain = [](unsigned char c) {
        return c < 0x80 && (std::isalnum(c) != 0 ||
                            std::string_view("_-./:,=+@%").find(static_cast<char>(c)) != std::string_view::npos);
    };
    if (!text.empty() && std::ranges::all_of(text, plain)) {
        return std::string(text);
    }
    std::string word = "'";
    for (const char character : text) {
        word += character == '\'' ? std::string(R"('\'')") : std::string(1, character);
    }
    return word + "'";
}

void addOption(std::vector<std::string>& arguments, const std::string& name, const std::string& value)
{
    if (value.starts_with('-')) {
        arguments.push_back(name + '=' + value);
    } else if (!value.empty()) {
        arguments.insert(arguments.end(), {name, value});
    }
}

std::string titleOfInput(std::string_view input)
{
    if (isPreset(input)) {
        return std::string(noaaInput);
    }
    if (!Url::schemeOf(input).empty()) {
        return Url::titleOf(input);
    }
    while (input.size() > 1 && input.ends_with('/')) {
        input.remove_suffix(1);
    }
    return input == "-" ? "stdin" : std::filesystem::path(input).filename().string();
}

} // namespace

double parseSpeed(std::string_view text)
{
    text = trimmed(text);
    if (sameName(text, "max")) {
        return maxSpeed;
    }
    const std::optional<double> speed = parseNumber(text.substr(0, text.size() - (text.ends_with('x') ? 1 : 0)));
    if (!speed || *speed <= 0) {
        throw UsageError(inQuotes(text) + " is not a speed: give a number above 0, or max");
    }
    return *speed;
}

std::string formatSpeed(double speed)
{
    return speed == maxSpeed ? "max" : fmt::format("{}", speed);
}

std::string titleOf(const SourceSpec& spec)
{
    if (spec.inputs.empty()) {
        return {};
    }
    const std::string name = titleOfInput(pathOf(spec.inputs.front()));
    return spec.inputs.size() == 1 ? name : fmt::format("{} and {} more", name, spec.inputs.size() - 1);
}

std::vector<std::string> readingArguments(const SourceSpec& spec)
{
    std::vector<std::string> arguments;
    for (const std::string& input : spec.inputs) {
        const bool likeAnOption = input.size() > 1 && input.starts_with('-');
        arguments.push_back(likeAnOption ? "./" + input : input);
    }
    for (const auto& [name, value] : settingsOf(spec.columns)) {
        if (value.empty()) {
            arguments.push_back("--" + name);
        }
        addOption(arguments, "--" + name, value);
    }
    addOption(arguments, "--every", spec.every ? formatDuration(*spec.every) : "");
    if (spec.follow) {
        arguments.emplace_back("--follow");
    }
    return arguments;
}

std::string commandFor(const SourceSpec& spec)
{
    std::vector<std::string> arguments = readingArguments(spec);
    addOption(arguments, "--from", spec.from ? formatTime(*spec.from) : "");
    addOption(arguments, "--to", spec.to ? formatTime(*spec.to) : "");
    addOption(arguments, "--speed", spec.speed ? formatSpeed(*spec.speed) : "");
    std::string command = "tidemark";
    for (const std::string& argument : arguments) {
        command += ' ' + shellWord(argument);
    }
    return spec.strict ? command + " --strict" : command;
}

} // namespace tidemark
