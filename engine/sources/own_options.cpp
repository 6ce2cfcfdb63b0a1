#include "engine/sources/own_options.h"

#include "engine/formats/reading_options.h"
#include "engine/net/url.h"
#include "engine/sources/presets.h"

#include <algorithm>
#include <filesystem>

namespace tidemark {

std::string pathOf(const std::string& input)
{
    std::size_t mark = input.find('?');
    if (mark == std::string::npos || input.starts_with("sim:") || isPreset(input) || !Url::schemeOf(input).empty()) {
        return input;
    }
    std::error_code missing;
    if (std::filesystem::exists(input, missing)) {
        return input;
    }
    const std::size_t first = mark;
    while (mark != std::string::npos && !std::filesystem::exists(input.substr(0, mark), missing)) {
        mark = input.find('?', mark + 1);
    }
    return input.substr(0, mark == std::string::npos ? first : mark);
}

OwnOptions::OwnOptions(const std::string& written, const ColumnChoice& shared) : input(pathOf(written))
{
    std::vector<ReadingSetting> settings;
    if (input.size() < written.size()) {
        settings = Url::parse("file://" + written.substr(input.size())).settings;
    } else if (!Url::schemeOf(written).empty() && !isPreset(written) && !written.starts_with("sim:")) {
        Url url = Url::parse(written);
        const auto isForReading = [&url](const Url::Setting& setting) {
            if (url.scheme == "kafka" && setting.first == "group") { // That is the consumers' group.
                return false;
            }
            const ReadingOption* const option = findReadingOption(setting.first);
            return option != nullptr && !option->binary;
        };
        std::ranges::copy_if(url.settings, std::back_inserter(settings), isForReading);
        input = std::erase_if(url.settings, isForReading) > 0 ? url.text() : written;
    }
    try {
        choice = withSettings(shared, settings);
    } catch (const UsageError& error) {
        throw UsageError((Url::schemeOf(input).empty() ? input : Url::titleOf(input)) + ": " + error.what());
    }
}

} // namespace tidemark
