// The simulators' variables and groups.

#include "tests/engine/sources/series_run.h"

#include <numeric>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// Of a[i] and b[i + lag].
double correlation(std::span<const double> a, std::span<const double> b, std::size_t lag = 0)
{
    a = a.first(a.size() - lag);
    b = b.subspan(lag);
    const auto covariance = [](std::span<const double> x, std::span<const double> y) {
        const auto count = static_cast<double>(x.size());
        return std::inner_product(x.begin(), x.end(), y.begin(), 0.0) / count -
               std::reduce(x.begin(), x.end()) * std::reduce(y.begin(), y.end()) / count / count;
    };
    return covariance(a, b) / std::sqrt(covariance(a, a) * covariance(b, b));
}

QString errorOf(const char* input, const char* options)
{
    try {
        SeriesRun(input, options, 1);
    } catch (const UsageError& error) {
        return error.what();
    }
    return {};
}

} // namespace

class SimVariablesTest : public QObject {
    Q_OBJECT

private slots:
    void eachVariableIsAsAlone()
    {
        using Case = std::tuple<const char*, std::string, QStringList>;
        for (const auto& [input, group, variables] :
             {Case("sim:ocean?stations=20&updates=400", "&group=region", {"WTMP", "ATMP", "PRES", "WSPD", "WVHT"}),
              Case("sim:uniform?stations=9&readings=9&updates=400&variables=3&groups=4", "&group=group",
                   {"v0", "v1", "v2"})}) {
            const SeriesRun all(input, "variables=all" + group);
            QCOMPARE(all.texts.size(), 400 * variables.size());
            for (const QString& name : variables) {
                const QStringList own = onlyOf(name, all.texts);
                QCOMPARE(SeriesRun(input, "value=" + name.toStdString() + group).texts, own);
                QCOMPARE(onlyOf(name, SeriesRun(input, "variables=" + name.toStdString() + group).texts), own);
                QCOMPARE(SeriesRun(input, group).texts == own, name == variables.front());
            }
        }
    }

    void theUsualRowsStay()
    {
        const auto hashOf = [](const char* input) {
            QStringList texts = SeriesRun(input, "").texts;
            texts.replaceInStrings(QRegularExpression("@[^ ]*| \\(.*"), "");
            return QCryptographicHash::hash(texts.join('\n').toUtf8(), QCryptographicHash::Md5).toHex();
        };
        QCOMPARE(hashOf("sim:ocean?stations=60&updates=60000"), "1b84394c25f1998bda01ed7a5ffaa31e");
        QCOMPARE(hashOf("sim:uniform?readings=9&updates=2000"), "17bf6369fdefa46b0904c36c4aa275d3");
    }

    void seriesHaveGroupsUnitsAndPositions()
    {
        const SeriesRun ocean("sim:ocean?stations=1&updates=1", "variables=wvht,PRES&group=region");
        QCOMPARE(ocean.variables, "wvht=m,PRES=hPa");
        QVERIFY2(ocean.texts.front().contains(
                     QRegularExpression(R"(^carolina-01:wvht\[carolina\]@.* \(\d\d\.\d+ -\d\d\.\d+\)$)")),
                 qPrintable(ocean.texts.front()));
        QVERIFY(SeriesRun("sim:uniform?groups=2&updates=4", "group=group").texts.back().startsWith("s3[g1]@"));
    }

    void theWeatherMovesTogether()
    {
        const auto hourly = [](const std::string& name) {
            return SeriesRun("sim:ocean?stations=1&period=1h&updates=1500", "value=" + name).readings;
        };
        const std::vector<double> wind = hourly("WSPD");
        const std::vector<double> waves = hourly("WVHT");
        QVERIFY(correlation(hourly("WTMP"), hourly("ATMP")) > 0.7);
        QVERIFY(correlation(hourly("PRES"), wind) < -0.6);
        QVERIFY(correlation(wind, waves, 5) > std::max(0.85, correlation(wind, waves)));
        QVERIFY(std::ranges::max(wind) > 12 && std::ranges::max(wind) < 35);
        QVERIFY(std::ranges::max(waves) > 3 && std::ranges::max(waves) < 12);
    }

    void whatIsLackingIsNamed()
    {
        QCOMPARE(errorOf("sim:ocean", "variables=WTMP,DEWP"),
                 "sim:ocean: no variable \"DEWP\"; it has WTMP, ATMP, PRES, WSPD, WVHT");
        QVERIFY(errorOf("sim:ocean", "group=basin").contains("no column \"basin\""));
        QVERIFY(errorOf("sim:uniform", "group=group").contains("groups="));
        QVERIFY(errorOf("sim:uniform?variables=257", "").contains("from 1 to 256"));
    }
};

QTEST_GUILESS_MAIN(SimVariablesTest)
#include "sim_variables_test.moc"
