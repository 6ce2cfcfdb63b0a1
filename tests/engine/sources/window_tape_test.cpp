#include "engine/sources/window_tape.h"

#include <QTest>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

using namespace tidemark;

namespace {

enum class Series { Uniform, Rising, Falling, FewValues, Narrowing, Outliers };

double readingOf(Series series, int number, std::mt19937& random)
{
    const auto noise = static_cast<double>(random() % 1000);
    switch (series) {
    case Series::Rising:
        return number * 20 + noise;
    case Series::Falling:
        return -number;
    case Series::FewValues:
        return static_cast<double>(random() % 3);
    case Series::Narrowing:
        return widened(narrowed((noise - 499.5) / (1 + number * number)));
    case Series::Outliers: // They need float64, and would spoil a sum that they were subtracted from.
        return number % 2500 < 2 ? 1.7e308 : noise;
    default:
        return noise / 8;
    }
}

bool hasRightFigures(const WindowView& view, std::vector<double> window)
{
    const auto count = static_cast<double>(window.size());
    const double mean = std::transform_reduce(window.begin(), window.end(), 0.0, std::plus(),
                                              [count](double reading) { return reading / count; });
    std::ranges::sort(window);
    const double scale = std::max(std::abs(window.front()), std::abs(window.back()));
    return view.low == window.front() && view.high == window.back() && view.median == window[window.size() / 2] &&
           std::abs(view.mean - mean) <= 1e-6 * scale;
}

} // namespace

class WindowTapeTest : public QObject {
    Q_OBJECT

private slots:
    void viewsHaveTheWindowAndItsFigures_data()
    {
        QTest::addColumn<Series>("series");
        QTest::newRow("uniform") << Series::Uniform;
        QTest::newRow("rising") << Series::Rising;
        QTest::newRow("falling") << Series::Falling;
        QTest::newRow("few values") << Series::FewValues;
        QTest::newRow("narrowing") << Series::Narrowing;
        QTest::newRow("outliers") << Series::Outliers;
    }

    void viewsHaveTheWindowAndItsFigures()
    {
        QFETCH(const Series, series);
        constexpr std::size_t length = 500;
        std::mt19937 random(1);
        WindowTape tape;
        std::vector<double> window;
        std::vector<std::pair<WindowView, std::vector<double>>> views;
        for (int number = 0; number < 5000;) {
            std::vector<double> added(random() % 400 == 0 ? 40 : random() % 4);
            std::ranges::generate(added, [&] { return readingOf(series, number++, random); });
            window.insert(window.end(), added.begin(), added.end());
            window.erase(window.begin(), window.end() - std::min<std::ptrdiff_t>(std::ssize(window), length));
            tape.slide(added, length);
            QCOMPARE(tape.readings().values(), window);
            QCOMPARE(tape.readings().isWide(), !fitFloats(window));
            if (WindowView view; tape.share(view)) {
                QVERIFY(hasRightFigures(view, window));
                views.emplace_back(view, window);
            }
        }

        std::size_t slides = 0;
        for (std::size_t i = 1; i < views.size(); ++i) {
            const auto& [view, readings] = views[i];
            QCOMPARE(view.readings.values(), readings); // Later slides have left it as it was.
            if (view.follows != 0) {
                QCOMPARE(view.follows, views[i - 1].first.number);
                QCOMPARE(view.previous().values(), views[i - 1].second);
                ++slides;
            }
        }
        QVERIFY(slides > 2500);
    }
};

QTEST_APPLESS_MAIN(WindowTapeTest)
#include "window_tape_test.moc"
