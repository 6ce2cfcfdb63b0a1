// Sliding windows over a file's rows.

#include "tests/engine/sources/files/file_cases.h"

using namespace tidemark;
using namespace tidemark::test;

class FileWindowsTest : public QObject, TextFileCases {
    Q_OBJECT

private slots:
    void slidingWindows_data()
    {
        addColumns();
        add("last values", "time,site,value\n1,a,1\n2,b,9\n3,a,2\n4,a,3\n", "window=2", "a 1 1|b 2 9|a 3 1 2|a 4 2 3");
        add("in time order", "time,value\n3,3\n2,2\n1,1\n", "window=2", "f 1 1|f 2 1 2|f 3 2 3");
        add("a repeat next to it", "time,value\n1,1\n2,2\n2,2\n", "window=3", "f 1 1|f 2 1 2");
        add("a repeat elsewhere", "time,value\n1,1\n2,2\n1,1\n", "window=3", "f 1 1|f 1 1|f 2 1 2");
        add("two trades at one price", "time,id,value\n1,7,5\n1,8,5\n", "window=3", "f 1 5 5");
        add("two trades apart", "time,site,id,value\n1,a,7,5\n1,b,8,1\n1,a,9,5\n", "window=3", "a 1 5|b 1 1|a 1 5 5");
        add("one of two trades again", "time,id,value\n1,7,5\n1,8,6\n2,9,7\n1,8,6\n", "window=9",
            "f 1 5 6|f 1 5 6|f 2 5 6 7");
        add("no trades", "{\"d\":[{\"p\":1}]}\n{\"d\":[]}\n{\"d\":[{\"p\":2}]}\n", "window=2&value=d.*.p",
            "f 0 1|f 1 1 2");
        add("withdrawn", "{\"values\":[1,2,3]}\n{\"values\":[]}\n{\"values\":[4]}\n", "window=2", "f 0 2 3|f 1|f 2 4");
    }

    void slidingWindows() { check(); }
};

QTEST_GUILESS_MAIN(FileWindowsTest)
#include "file_windows_test.moc"
