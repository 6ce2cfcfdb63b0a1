#pragma once

#include <zlib.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace tidemark {

inline constexpr std::string_view gzipStart = "\x1f\x8b";

/// Decompresses gzip, zlib or raw deflate data that arrives in pieces, and tells whether all of it has come.
class Inflater {
public:
    using Take = std::function<void(std::string_view)>;

    Inflater();
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater();

    /// Passes the decompressed bytes to `take`. After damage it passes on no more.
    void feed(std::string_view bytes, const Take& take);
    /// Whether the data has reached its end mark, with the right checksum.
    bool isWhole() const { return m_state == State::Ended; }
    bool isDamaged() const { return m_state == State::Damaged; }

private:
    enum class State { Starting, Inflating, Ended, Damaged };

    void inflateAll(std::string_view bytes, const Take& take);

    std::unique_ptr<z_stream> m_stream;
    State m_state = State::Starting;
    /// The first bytes, until there are enough to tell the format.
    std::string m_start;
    std::string m_output;
};

} // namespace tidemark
