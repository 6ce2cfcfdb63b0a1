#include "ui/models/child_process.h"

#include <sys/prctl.h>

#include <csignal>

namespace tidemark {

ChildProcess::ChildProcess()
{
    setStandardInputFile(nullDevice());
    setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGKILL); });
}

ChildProcess::~ChildProcess()
{
    blockSignals(true);
    kill();
    waitForFinished(1000);
}

} // namespace tidemark
