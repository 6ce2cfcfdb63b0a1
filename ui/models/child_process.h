#pragma once

#include <QProcess>

namespace tidemark {

/// A process that reads no input. It is killed, without emitting a signal, when this object is destroyed or this
/// program dies.
class ChildProcess final : public QProcess {
public:
    ChildProcess();
    ~ChildProcess() override;
};

} // namespace tidemark
