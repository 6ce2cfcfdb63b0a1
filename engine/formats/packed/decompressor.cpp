#include "engine/formats/packed/decompressor.h"

#include <algorithm>

namespace tidemark {

bool Decompressor::enterStream(std::string_view& input)
{
    if (m_state == State::Ended) {
        constexpr std::string_view padding("\0\r\n ", 4);
        input.remove_prefix(std::min(input.find_first_not_of(padding), input.size()));
        if (!input.empty()) {
            const bool another = m_compression.firstBytes.find(input.front()) != std::string_view::npos;
            m_state = another ? State::Starting : State::Trailing;
        }
    }
    if (m_state == State::Starting && !input.empty()) {
        m_codec.reset();
        m_codec = m_compression.createCodec(input.front());
        m_state = State::Unpacking;
    }
    return m_state == State::Unpacking;
}

std::size_t Decompressor::unpack(std::string_view& input, std::span<char> output)
{
    std::span<char> room = output;
    while (!room.empty() && enterStream(input)) {
        const Codec::Outcome outcome = m_codec->unpack(input, room);
        if (outcome == Codec::Outcome::End) {
            m_state = State::Ended;
        } else if (outcome != Codec::Outcome::More) {
            m_state = outcome == Codec::Outcome::Damaged ? State::Damaged : State::WindowTooLarge;
        } else if (input.empty()) {
            break;
        }
    }
    return output.size() - room.size();
}

void Decompressor::feed(std::string_view bytes, const Take& take)
{
    m_fed.resize(std::size_t{128} << 10);
    for (std::size_t size = m_fed.size(); size == m_fed.size();) {
        size = unpack(bytes, m_fed);
        take(std::string_view(m_fed).substr(0, size));
    }
}

} // namespace tidemark
