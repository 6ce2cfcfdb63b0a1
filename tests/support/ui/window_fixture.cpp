#include "tests/support/ui/window_fixture.h"

namespace tidemark::test {

void click(const QWidget* parent, const QString& button)
{
    QTest::mouseClick(shown<QAbstractButton>(parent, button), Qt::LeftButton);
}

void clickOk(const QWidget* dialog)
{
    QTest::mouseClick(shown<QDialogButtonBox>(dialog)->button(QDialogButtonBox::Ok), Qt::LeftButton);
}

void type(QWidget* field, const QString& text)
{
    QTest::keyClick(field, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(field, text);
}

void pick(QComboBox* box, const QString& item)
{
    QTest::mouseClick(box, Qt::LeftButton, {}, {box->width() - 8, box->height() / 2});
    box->view()->setCurrentIndex(box->model()->index(box->findText(item), 0));
    QTest::keyClick(box->view(), Qt::Key_Return);
}

void WindowFixture::answer(const QString& text) const
{
    QVERIFY(question() != nullptr);
    const QList<QAbstractButton*> buttons = question()->buttons();
    const auto button =
        std::ranges::find_if(buttons, [&](const QAbstractButton* each) { return each->text().remove('&') == text; });
    QVERIFY2(button != buttons.end(), qPrintable(question()->text()));
    QTest::mouseClick(*button, Qt::LeftButton);
}

} // namespace tidemark::test
