#pragma once

#include "engine/analysis/prediction_settings.h"
#include "engine/analysis/predictor/predictor.h"
#include "engine/analysis/predictor/predictor_state.h"
#include "engine/fleet/applied_batch.h"

namespace tidemark {

/// What a PredictorHost keeps for one channel. Only the host may use its members.
struct PredictorChannel {
    std::uint64_t updates = 0;
    std::optional<std::int64_t> lastInterval;
    /// The kernel's state while another channel's is in it, and the version of the kernel that it belongs to.
    std::string members;
    std::uint64_t version = 0;
};

/// Applies batches to the index, and runs the user's predictor between their updates when it is due.
///
/// Each channel has a state of its own, which is put into the one kernel for its batches.
class PredictorHost {
public:
    /// One channel's share of a batch. `values` gets a row of outputs for each step.
    struct Work {
        PredictorChannel& channel;
        SortedIndex& index;
        Batch batch;
        std::span<const PredictorCall> calls;
        Results& results;
        std::vector<double>& values;
    };

    explicit PredictorHost(DecodeText decode, const Clock& clock = systemClock()) : m_decode(decode), m_clock(clock) {}

    /// With Start::AtOnce it throws PredictorError; otherwise what goes wrong shows in error().
    void configure(const PredictionSettings& settings, const BackendInfo& backend, Predictor::Start start);

    /// Finds the updates that it is due after. Call it once for each batch, in order. Another thread may meanwhile be
    /// in apply() with an earlier batch.
    void schedule(PredictorChannel& channel, std::span<const Step> steps, std::vector<PredictorCall>& calls) const;
    /// It can be repeated after a GPU fault, with all the parts.
    void apply(std::span<const Work> parts);

    /// Returns false if the predictor's file has not changed.
    bool reload(SortedIndex& index);
    /// Compiles the file again, in the background. Returns false if there is no predictor.
    bool recompile();
    bool compiling() const { return m_predictor && m_predictor->compiling(); }
    PredictorVersion running() const { return m_predictor ? m_predictor->running() : PredictorVersion(); }
    /// Resets the kernel's state and the schedule. Call it when the index starts over.
    void restart(PredictorChannel& channel);
    /// Resets only the kernel's state.
    void restartState(PredictorChannel& channel);
    /// Call it before channels are destroyed.
    void leaveChannel();
    /// Names the running version and all settings that its state depends on. It is empty if none runs.
    std::string stateKey(std::optional<Duration> expiry, Precision precision) const;
    /// The fleet must be that after the last batch. Returns nothing if no predictor runs, or its state cannot be saved.
    std::optional<PredictorState> save(const PredictorChannel& channel, const Fleet& fleet) const;
    /// Takes what was saved under the present key. The caller gives the fleet its shape.
    void restore(PredictorChannel& channel, const PredictorState& state);
    std::size_t stateBytes() const { return m_predictor ? m_predictor->stateBytes() : 0; }
    /// Call it when the CPU has taken over from the GPU.
    void moveToCpu();

    std::vector<std::string> outputs() const;
    const std::string& error() const { return m_predictor ? m_predictor->error() : m_error; }
    /// How often the predictor's file has been found changed.
    std::uint64_t reloads() const { return m_reloads; }
    bool stopped() const { return m_predictor && m_predictor->stopped(); }

private:
    bool isDue(PredictorChannel& channel, Time clock) const;
    std::string_view membersOf(const PredictorChannel& channel) const;
    void setMembers(PredictorChannel& channel, std::string members);
    void enter(PredictorChannel& channel);
    void applyEach(std::span<const Work> parts);

    DecodeText m_decode;
    const Clock& m_clock;
    std::optional<Predictor> m_predictor;
    /// Why there is no predictor.
    std::string m_error;
    PredictEvery m_every;
    /// Counts the kernels that have started with a fresh state.
    std::uint64_t m_version = 0;
    /// The channel whose state is in the kernel, if any.
    PredictorChannel* m_entered = nullptr;
    std::uint64_t m_reloads = 0;
};

} // namespace tidemark
