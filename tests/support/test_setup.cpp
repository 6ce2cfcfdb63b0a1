#include "tests/support/test_setup.h"

namespace tidemark::test {

const QString& gpuProblem()
{
    static const QString problem = [] {
        const BackendInfo info = openBackend(BackendChoice::Auto)->info();
        return info.onGpu ? QString() : QString::fromStdString("needs a GPU: " + info.reason);
    }();
    return problem;
}

void addBackendRows()
{
    QTest::addColumn<bool>("onGpu");
    QTest::newRow("cpu") << false;
    QTest::newRow("cuda") << true;
}

QString dataPath(const QString& relative)
{
    const QString root = qEnvironmentVariable("TIDEMARK_TEST_DATA");
    return root.isEmpty() ? root : root + '/' + relative;
}

} // namespace tidemark::test
