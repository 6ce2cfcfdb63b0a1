#include "engine/formats/wire/inflater.h"

#include <zlib.h>

#include <new>

namespace tidemark {
namespace {

/// Some servers send "deflate" without the zlib header that it should have.
int windowBitsFor(std::string_view start)
{
    const unsigned first = static_cast<unsigned char>(start[0]);
    const unsigned second = static_cast<unsigned char>(start[1]);
    const bool hasZlibHeader = first % 16 == Z_DEFLATED && (first * 256 + second) % 31 == 0;
    constexpr int gzipOrZlib = 32;
    return start.starts_with(gzipStart) || hasZlibHeader ? MAX_WBITS + gzipOrZlib : -MAX_WBITS;
}

} // namespace

Inflater::Inflater() : m_stream(std::make_unique<z_stream>()), m_output(std::size_t{128} << 10, '\0') {}

Inflater::~Inflater()
{
    inflateEnd(m_stream.get());
}

void Inflater::feed(std::string_view bytes, const Take& take)
{
    if (m_state == State::Starting) {
        m_start += bytes;
        if (m_start.size() < gzipStart.size()) {
            return;
        }
        if (inflateInit2(m_stream.get(), windowBitsFor(m_start)) != Z_OK) {
            throw std::bad_alloc();
        }
        m_state = State::Inflating;
        bytes = m_start;
    }
    inflateAll(bytes, take);
}

void Inflater::inflateAll(std::string_view bytes, const Take& take)
{
    for (bool moreOutput = false; m_state != State::Damaged && (moreOutput || !bytes.empty());) {
        if (m_state == State::Ended) { // Another gzip member may follow. Anything else is padding.
            if (!bytes.starts_with(gzipStart.front())) {
                return;
            }
            inflateReset(m_stream.get());
            m_state = State::Inflating;
        }
        m_stream->next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
        m_stream->avail_in = static_cast<uInt>(bytes.size());
        m_stream->next_out = reinterpret_cast<Bytef*>(m_output.data());
        m_stream->avail_out = static_cast<uInt>(m_output.size());
        if (const int status = inflate(m_stream.get(), Z_NO_FLUSH); status != Z_OK && status != Z_BUF_ERROR) {
            m_state = status == Z_STREAM_END ? State::Ended : State::Damaged;
        }
        bytes.remove_prefix(bytes.size() - m_stream->avail_in);
        moreOutput = m_stream->avail_out == 0;
        take(std::string_view(m_output).substr(0, m_output.size() - m_stream->avail_out));
    }
}

} // namespace tidemark
