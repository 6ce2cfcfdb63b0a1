#include "engine/sources/playback/playback_control.h"

#include <utility>

namespace tidemark {

void PlaybackControl::seek(Time position)
{
    const std::scoped_lock lock(m_mutex);
    m_seek = position;
    m_waitingAtEnd = false;
    m_pacer.setInterrupted(true);
}

std::optional<Time> PlaybackControl::takeSeek()
{
    const std::scoped_lock lock(m_mutex);
    m_pacer.setInterrupted(false);
    return std::exchange(m_seek, std::nullopt);
}

bool PlaybackControl::waitForSeek()
{
    {
        const std::scoped_lock lock(m_mutex);
        m_waitingAtEnd = !m_seek;
    }
    m_atEnd.notify();
    m_pacer.waitForInterruption();
    return !m_pacer.stopped();
}

void PlaybackControl::setLoop(std::optional<TimeSpan> loop)
{
    const std::scoped_lock lock(m_mutex);
    m_loop = loop;
}

std::optional<TimeSpan> PlaybackControl::loop() const
{
    const std::scoped_lock lock(m_mutex);
    return m_loop;
}

void PlaybackControl::setStateKeys(std::vector<std::string> keys)
{
    const std::scoped_lock lock(m_mutex);
    m_stateKeys = std::move(keys);
}

std::vector<std::string> PlaybackControl::stateKeys() const
{
    const std::scoped_lock lock(m_mutex);
    return m_stateKeys;
}

void PlaybackControl::addAttachment(Attachment attachment)
{
    const std::scoped_lock lock(m_mutex);
    m_attachments.push_back(std::move(attachment));
}

void PlaybackControl::dropLastAttachment()
{
    const std::scoped_lock lock(m_mutex);
    m_attachments.pop_back();
}

Attachment PlaybackControl::takeAttachment()
{
    const std::scoped_lock lock(m_mutex);
    Attachment attachment = std::move(m_attachments.front());
    m_attachments.pop_front();
    return attachment;
}

} // namespace tidemark
