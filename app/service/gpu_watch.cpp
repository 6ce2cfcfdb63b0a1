#include "app/service/gpu_watch.h"

namespace tidemark {

bool GpuWatch::worksAgain(bool onGpu)
{
    const Instant now = WallClock::now();
    if (!m_test) {
        if (m_schedule.testIsDue(onGpu, now)) {
            m_test.emplace();
            m_test->setStandardOutputFile(QProcess::nullDevice());
            m_test->setStandardErrorFile(QProcess::nullDevice());
            m_test->start("/proc/self/exe", {"doctor", "--backend", "cuda", "--device", QString::number(m_device)});
            m_testEnds = now + std::chrono::minutes(2);
        }
        return false;
    }
    if (m_test->state() != QProcess::NotRunning && !m_test->waitForFinished(0) && now < m_testEnds) {
        return false;
    }
    const bool passed = m_test->state() == QProcess::NotRunning && m_test->error() != QProcess::FailedToStart &&
                        m_test->exitStatus() == QProcess::NormalExit && m_test->exitCode() == 0;
    m_test.reset();
    m_schedule.postpone(now); // This counts only if the caller stays on the CPU.
    return passed;
}

} // namespace tidemark
