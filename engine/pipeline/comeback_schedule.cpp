#include "engine/pipeline/comeback_schedule.h"

#include <algorithm>

namespace tidemark {

using namespace std::chrono_literals;

bool ComebackSchedule::testIsDue(bool onGpu, Instant now)
{
    if (onGpu) {
        m_returns = now - m_started >= 6h ? 0 : m_returns;
        return false;
    }
    if (!m_nextTest) {
        m_pause = 5s;
        for (unsigned i = 0; i < m_returns && m_pause < 24h; ++i) {
            m_pause = std::min<Duration>(12 * m_pause, 24h);
        }
        m_nextTest = now + m_pause;
    }
    return now >= *m_nextTest;
}

void ComebackSchedule::postpone(Instant now)
{
    m_pause = std::min<Duration>(m_pause + m_pause / 2, 10min);
    m_nextTest = now + m_pause;
}

} // namespace tidemark
