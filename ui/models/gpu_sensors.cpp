#include "ui/models/gpu_sensors.h"

#include "engine/core/clock.h"
#include "engine/core/time.h"

#include <QCoreApplication>
#include <QLibrary>

#include <condition_variable>
#include <mutex>

namespace tidemark {
namespace {

/// NVML comes with the driver, so it is loaded at run time. The structures are laid out as its reference gives them.
class Nvml {
public:
    /// Throws std::runtime_error.
    Nvml(const QString& library, const std::string& uuid) : m_library(library, 1)
    {
        if (!m_library.load()) {
            throw std::runtime_error(m_library.errorString().toStdString());
        }
        if (const int error = call("nvmlInit_v2"); error != 0) {
            throw std::runtime_error("it did not start; error " + std::to_string(error));
        }
        if (const int error = call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &m_device); error != 0) {
            call("nvmlShutdown");
            throw std::runtime_error("it does not find " + uuid + "; error " + std::to_string(error));
        }
    }

    Nvml(const Nvml&) = delete;
    Nvml& operator=(const Nvml&) = delete;
    ~Nvml() { call("nvmlShutdown"); }

    GpuReading read()
    {
        GpuReading reading;
        if (Utilization load; call("nvmlDeviceGetUtilizationRates", m_device, &load) == 0) {
            reading.loadPercent = load.gpu;
        }
        constexpr int dieSensor = 0;
        reading.celsius = figure("nvmlDeviceGetTemperature", dieSensor);
        reading.watts = figure("nvmlDeviceGetPowerUsage") / 1000;
        reading.limitWatts = figure("nvmlDeviceGetEnforcedPowerLimit") / 1000;
        if (Memory memory; call("nvmlDeviceGetMemoryInfo_v2", m_device, &memory) == 0) {
            reading.usedBytes = memory.used;
            reading.totalBytes = memory.total;
        }
        reading.processBytes = ownBytes();
        return reading;
    }

private:
    struct Utilization {
        unsigned gpu = 0;
        unsigned memory = 0;
    };

    struct Memory {
        unsigned version = sizeof(Memory) | 2U << 24;
        std::uint64_t total = 0;
        std::uint64_t reserved = 0;
        std::uint64_t free = 0;
        std::uint64_t used = 0;
    };

    struct Process {
        unsigned pid = 0;
        std::uint64_t usedBytes = 0;
        unsigned gpuInstance = 0;
        unsigned computeInstance = 0;
    };

    /// Returns NVML's error code, which is 0 for success.
    template <class... Arguments>
    int call(const char* name, Arguments... arguments)
    {
        constexpr int functionNotFound = 13;
        const auto function = reinterpret_cast<int (*)(Arguments...)>(m_library.resolve(name));
        return function != nullptr ? function(arguments...) : functionNotFound;
    }

    template <class... Arguments>
    double figure(const char* name, Arguments... arguments)
    {
        unsigned value = 0;
        return call(name, m_device, arguments..., &value) == 0 ? static_cast<double>(value) : std::nan("");
    }

    /// In a container the driver may know this process by another id, and then nothing is returned.
    std::optional<std::size_t> ownBytes()
    {
        std::vector<Process> processes(256);
        auto count = static_cast<unsigned>(processes.size());
        if (call("nvmlDeviceGetComputeRunningProcesses_v3", m_device, &count, processes.data()) != 0) {
            return std::nullopt;
        }
        processes.resize(count);
        const auto own = std::ranges::find(processes, QCoreApplication::applicationPid(), &Process::pid);
        return own == processes.end() || own->usedBytes == UINT64_MAX ? std::nullopt : std::optional(own->usedBytes);
    }

    QLibrary m_library;
    void* m_device = nullptr;
};

} // namespace

void GpuSensors::start(const std::string& uuid, const QString& library)
{
    if (!uuid.empty() && !m_thread.joinable()) {
        m_thread = std::jthread([this, uuid, library](const std::stop_token& stop) { poll(stop, uuid, library); });
    }
}

void GpuSensors::poll(const std::stop_token& stop, const std::string& uuid, const QString& library)
{
    const Instant start = WallClock::now();
    try {
        Nvml nvml(library, uuid);
        std::mutex mutex;
        std::unique_lock lock(mutex);
        for (std::condition_variable_any sleep; !stop.stop_requested();) {
            GpuReading reading = nvml.read();
            reading.seconds = toSeconds(WallClock::now() - start);
            QMetaObject::invokeMethod(this, [this, reading] {
                m_readings.push_back(reading);
                if (m_readings.size() > mostReadings) {
                    m_readings.pop_front();
                }
            });
            sleep.wait_for(lock, stop, std::chrono::seconds(1), [] { return false; });
        }
    } catch (const std::exception& error) {
        QMetaObject::invokeMethod(this, [this, problem = QString(error.what())] { m_problem = problem; });
    }
}

} // namespace tidemark
