#pragma once

#include <QObject>

#include <cmath>
#include <deque>
#include <thread>

namespace tidemark {

/// A figure that the card does not report is NaN or nullopt.
struct GpuReading {
    /// The running time at which the reading was taken.
    double seconds = 0;
    /// The share of the time in which a kernel ran.
    double loadPercent = NAN;
    double celsius = NAN;
    double watts = NAN;
    double limitWatts = NAN;
    /// These three are what nvidia-smi shows.
    std::optional<std::size_t> processBytes = std::nullopt;
    std::optional<std::size_t> usedBytes = std::nullopt;
    std::optional<std::size_t> totalBytes = std::nullopt;
};

/// Queries NVML about a card once a second. A query can take tens of milliseconds, so it runs on a thread of its own.
class GpuSensors : public QObject {
    Q_OBJECT

public:
    static constexpr std::size_t mostReadings = 3600;

    explicit GpuSensors(const std::string& uuid = {}, const QString& library = "nvidia-ml") { start(uuid, library); }

    /// Does nothing if `uuid` is empty or polling has started. `library` is a name for QLibrary, which loads version 1.
    void start(const std::string& uuid, const QString& library = "nvidia-ml");

    const std::deque<GpuReading>& readings() const { return m_readings; }
    /// Why there are no readings; empty unless NVML has failed.
    const QString& problem() const { return m_problem; }

private:
    void poll(const std::stop_token& stop, const std::string& uuid, const QString& library);

    std::deque<GpuReading> m_readings;
    QString m_problem;
    std::jthread m_thread;
};

} // namespace tidemark
