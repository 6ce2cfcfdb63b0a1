#pragma once

#include "engine/recording/store/keep_limit.h"
#include "engine/recording/store/store_folder.h"
#include "tests/support/engine/channel_runs.h"

namespace tidemark::test {

/// An engine that writes a store.
class ServedEngine {
public:
    ServedEngine(const std::string& store, const EngineSettings& settings, const std::vector<SourceSpec>& specs,
                 const KeepLimit& limit = {})
        : engine(settings, {&log}), messages(engine.openStore(StoreLock(store), limit, specs))
    {
    }

    /// Plays the sources to their end, and closes the store.
    StoreStatus finish()
    {
        engine.waitUntilDone(120s);
        return stop();
    }

    StoreStatus stop()
    {
        engine.stopSources();
        return engine.closeStore().value();
    }

    StoreStatus store() { return engine.figures().store.value(); }

    ChannelLog log;
    Engine engine;
    std::vector<std::string> messages;
};

struct PlainRun {
    ChannelLog log;
    SourceStatus source;
};

/// Plays a source, which may be a store, without writing one.
inline PlainRun runOf(const EngineSettings& settings, const SourceSpec& spec)
{
    PlainRun run;
    Engine engine(settings, {&run.log});
    engine.addSource(spec);
    engine.waitUntilDone(120s);
    engine.stopSources();
    run.source = engine.sources().front();
    return run;
}

} // namespace tidemark::test
