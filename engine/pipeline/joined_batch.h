#pragma once

#include "engine/fleet/admission.h"
#include "engine/index/backend.h"
#include "engine/pipeline/index_answer.h"

namespace tidemark {

/// Several small batches as one. A pass on the GPU takes about as long for a few updates as for a hundred, so without
/// this each source would wait for a pass of each of the others.
class JoinedBatch {
public:
    /// Copying a batch of this size takes less than half as long as a pass of its own.
    static constexpr std::size_t mostBytesOfAPart = std::size_t{128} << 10;
    static constexpr std::size_t mostStepsOfAPart = 256;

    explicit JoinedBatch(const Backend& backend);

    static bool isSmall(const AdmittedBatch& part);

    void clear();
    /// Adds a copy of the part, unless it is not small, has another width, or does not fit. Returns whether it has.
    bool add(const AdmittedBatch& part, IndexAnswer& answer);
    std::size_t parts() const { return m_parts.size(); }

    Batch batch() const { return {m_headers, {m_memory.get(), m_readings, m_width}}; }
    /// It has the parts' calls, and is for the index to fill in.
    IndexAnswer& answer() { return m_answer; }
    /// Gives each part its share of the answer.
    void shareOutAnswer() const;

private:
    static constexpr std::size_t capacityBytes = 16 * mostBytesOfAPart;

    struct Part {
        std::size_t steps = 0;
        IndexAnswer* answer = nullptr;
    };

    BatchMemory m_memory;
    Width m_width = Width::Narrow;
    std::uint32_t m_readings = 0;
    std::vector<UpdateHeader> m_headers;
    std::vector<Part> m_parts;
    IndexAnswer m_answer;
};

} // namespace tidemark
