#include "engine/sources/resumption.h"

#include "engine/formats/wire/frame.h"
#include "engine/net/url.h"
#include "engine/sources/inputs.h"

#include <filesystem>

namespace tidemark {

std::uint32_t laneInputOf(const std::string& input)
{
    if (isSimulator(input)) {
        return frameChecksum(input);
    }
    return frameChecksum(Url::schemeOf(input).empty()
                             ? (std::filesystem::absolute(input) / "").lexically_normal().string()
                             : Url::titleOf(input));
}

} // namespace tidemark
