#pragma once

#include "tests/engine/sources/files/reading.h"
#include "tests/support/scratch_folder.h"

#include <QTest>

namespace tidemark::test {

/// A base for tests whose rows each have a file's contents, the options, and what COMPARE_READING expects.
template <class Contents>
class FileCases {
protected:
    static void addColumns()
    {
        QTest::addColumn<Contents>("contents");
        for (const char* name : {"settings", "updates", "message"}) {
            QTest::addColumn<QString>(name);
        }
    }

    static void add(const char* name, const Contents& contents, const char* settings, const char* updates,
                    const char* message = "")
    {
        QTest::newRow(name) << contents << settings << updates << message;
    }
};

class TextFileCases : public FileCases<QString> {
protected:
    static void check()
    {
        QFETCH(const QString, contents);
        QFETCH(const QString, settings);
        const ScratchFolder folder;
        COMPARE_READING(Reading({folder.file("f.txt", contents.toUtf8()) + '?' + settings}));
    }
};

} // namespace tidemark::test
