#pragma once

#include <QProcess>

namespace tidemark {

/// A process that reads no input and ends with its owner, also if this program is killed. It sends no signal then.
class ChildProcess final : public QProcess {
public:
    ChildProcess();
    ~ChildProcess() override;
};

} // namespace tidemark
