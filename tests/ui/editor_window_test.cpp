#include "tests/support/ui/window_fixture.h"
#include "ui/editor/predictor_editor.h"

#include <Qsci/qsciscintilla.h>

#include <QListWidget>

using namespace tidemark;
using namespace tidemark::test;

class EditorWindowTest : public WindowFixture {
    Q_OBJECT

private slots:
    void anExampleIsRunBrokenAndMended()
    {
        QTest::keyClick(m_window.get(), Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
        press(Qt::Key_F5);
        answerFileDialog(m_folder.file("k.cu"));
        QTRY_COMPARE(label("version"), "This version is running.");
        QCOMPARE(m_monitor->snapshot().prediction.outputs, std::vector<std::string>{"median"});
        QTRY_VERIFY(label("cost").startsWith("Index and predictor: "));
        QVERIFY(!label("way").isEmpty());

        code()->insertAt("#include \"part.h\"\nint f() { return missing; }\n", 1, 0);
        QCOMPARE(label("version"), "The saved version is running, without your edits.");
        m_folder.write("part.h", "\n\n\n#error <b>mend me\n");
        press(Qt::Key_F5);
        QTRY_VERIFY(label("version").startsWith("An earlier version keeps running"));
        QVERIFY(messages()->item(0)->text().startsWith("part.h:4: error: "));
        QVERIFY(messages()->item(0)->text().endsWith("<b>mend me"));

        // The header is mended, and only then can every compiler get as far as the other error.
        clickMessage(0);
        QVERIFY(editor()->windowTitle().startsWith("part.h"));
        QCOMPARE(cursorLine(), 4);
        code()->clear();
        press(Qt::Key_F5);
        QTRY_VERIFY(messages()->item(0)->text().startsWith("k.cu:3: error: "));
        clickMessage(0);
        QCOMPARE(cursorLine(), 3);
        QVERIFY(code()->annotation(2).contains("missing"));

        code()->insertAt("constexpr int missing = 0;\n", 0, 0);
        clickMessage(0);
        QCOMPARE(cursorLine(), 4);
        press(Qt::Key_S, Qt::ControlModifier);
        QTRY_COMPARE(label("version"), "This version is running.");
        QCOMPARE(code()->markerFindNext(0, ~0U), -1);
        press(Qt::Key_F5, Qt::ShiftModifier);
        QTRY_COMPARE(label("version"), "No predictor is running.");
    }

    void textIsNotLostAndOpeningRunsNothing()
    {
        edit(m_folder.file("k.cu", "// caf\xe9\r\n"));
        QCOMPARE(m_monitor->engine().predictor().settings.predictor, "");
        QTest::keyClick(code(), Qt::Key_X);
        QTest::keyClick(code(), Qt::Key_Return);
        QVERIFY(!editor()->close());
        answer("Cancel");
        QVERIFY(!m_window->close());
        answer("Cancel");

        m_folder.write("k.cu", "theirs");
        QTRY_VERIFY(shown<QLabel>(editor(), "noticeText") != nullptr);
        QVERIFY(!m_window->close());
        answer("Save");
        QCOMPARE(m_folder.read("k.cu"), "theirs");
        answer("Overwrite");
        QCOMPARE(m_folder.read("k.cu"), "x\r\n// caf\xe9\r\n");
        QVERIFY(!m_window->isVisible());
    }

    void textOutlivesAnEndWithoutQuestions()
    {
        edit(m_folder.file("k.cu", "saved"));
        code()->insertAt("un", 0, 0);
        openWindow(systemClock());
        edit({});
        click(editor(), "acceptNotice");
        QCOMPARE(code()->text(), "unsaved");
        QCOMPARE(m_folder.read("k.cu"), "saved");
    }

private:
    PredictorEditor* editor() const { return shown<PredictorEditor>(m_window.get()); }
    QsciScintilla* code() const { return shown<QsciScintilla>(editor()); }
    QListWidget* messages() const { return shown<QListWidget>(editor(), "messages"); }

    void edit(const QString& path)
    {
        QTest::keyClick(m_window.get(), Qt::Key_P, Qt::ControlModifier);
        const QWidget* const form = shown<QDialog>(m_window.get(), "prediction");
        shown<QLineEdit>(form, "predictor")->setText(path);
        click(form, "editPredictor");
    }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const
    {
        editor()->activateWindow();
        QTRY_COMPARE(QApplication::activeWindow(), editor());
        QTest::keyClick(code(), key, modifiers);
    }

    void clickMessage(int row) const
    {
        QTest::mouseClick(messages()->viewport(), Qt::LeftButton, {},
                          messages()->visualItemRect(messages()->item(row)).center());
    }

    int cursorLine() const
    {
        int line = 0;
        int index = 0;
        code()->getCursorPosition(&line, &index);
        return line + 1;
    }
};

QTEST_MAIN(EditorWindowTest)
#include "editor_window_test.moc"
