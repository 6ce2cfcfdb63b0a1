#pragma once

#include "source.h"
#include "value_windows.h"
#include "waiting.h"

#include <atomic>
#include <mutex>

namespace tidemark {

/// Updates that have been read and not yet passed on. Their stations are still names.
struct Gathered {
    struct Update {
        std::optional<Time> time;
        std::size_t nameEnd = 0;
        /// Null for readings that lie in `readings`, after those of the earlier updates.
        const float* inPlace = nullptr;
        std::size_t count = 0;
        /// Only if there is a window.
        std::size_t identity = 0;
    };

    void add(std::string_view station, std::optional<Time> time, std::span<const float> values, bool lasting);
    void clear();

    std::vector<Update> updates;
    std::string names;
    std::vector<float> readings;
    std::size_t bytes = 0;
    Instant arrived;
    Time arrivalTime;
};

/// A live source's way to its output. Any of the source's threads may use it.
class Inlet {
public:
    /// `window` is the length of --window, or 0.
    Inlet(SourceOutput& output, std::string title, std::string advice, std::size_t window);

    const std::string& title() const { return m_title; }
    bool hasWindow() const { return m_window > 0; }
    /// Never waits for another thread's delivery.
    bool stopping();
    const Stop& stop() const { return m_stop; }

    /// Waits until there is room for them all.
    void deliver(const Gathered& gathered);
    /// Updates that have been delivered.
    std::uint64_t delivered() const { return m_delivered; }
    void describe(const Layout& layout);
    void skipped(const std::string& message);
    void note(const std::string& message);
    void missing(std::size_t readings);
    void located(std::string_view station, std::optional<Time> time, Location location)
    {
        m_output.located(station, time, location);
    }
    void dropped(std::uint64_t updates, const std::string& cause);
    void tell(LinkNews kind, const std::string& text);

    /// For a thread that ends with an exception: stops the others, and keeps the first for rethrowFailure().
    void fail(std::exception_ptr failure);
    void rethrowFailure() const;

private:
    void passThroughWindow(LiveUpdate update, std::size_t identity, Instant arrived);
    void sendUpdates(Instant arrived);

    const std::string m_title;
    const std::size_t m_window;
    const Stop m_stop = [this] { return stopping(); };
    std::atomic<bool> m_stopping = false;
    std::atomic<std::uint64_t> m_delivered = 0;

    mutable std::mutex m_mutex;
    SourceOutput& m_output;
    SourceInfo m_info;
    bool m_wasUp = false;
    bool m_isDown = false;
    std::vector<LiveUpdate> m_updates;
    ValueWindows m_windows;
    /// The readings of those updates, if there is a window.
    std::vector<float> m_windowed;
    Time m_lastArrival;
    std::exception_ptr m_failure;
};

} // namespace tidemark
