#include "engine/settings/settings_table.h"
#include "ui/models/workspace/workspace_json.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

#include <set>

using namespace tidemark;

namespace {

using Texts = std::vector<std::string>;

/// Returns values that differ from the defaults in this setting. They come from a pool of texts, so that a new setting
/// is tested without an entry here, unless it has a new kind of value.
std::vector<SettingValues> samplesOf(const Setting& setting)
{
    const Texts pool = setting.isSwitch() ? Texts{"true", "false"}
                                          : Texts{"7",
                                                  "0.5",
                                                  "2,50",
                                                  "1500ms",
                                                  "1.5G",
                                                  "cpu",
                                                  "max",
                                                  "auto",
                                                  "off",
                                                  "a=b",
                                                  "dmy",
                                                  "+10:00",
                                                  "f32",
                                                  "ms",
                                                  "latin1",
                                                  "single",
                                                  "2026-01-02T03:04:05.5Z"};
    std::vector<SettingValues> samples;
    for (const std::string& text : pool) {
        SettingValues values;
        try {
            setting.access.parse(values, text);
            if (setting.type == SettingType::Repeated) {
                setting.access.parse(values, "c=d");
            }
        } catch (const std::invalid_argument&) {
            continue;
        }
        if (!setting.hasDefault(values)) {
            samples.push_back(values);
        }
    }
    return samples;
}

std::vector<Texts> allTexts(const SettingValues& values)
{
    std::vector<Texts> texts;
    for (const Setting& setting : settingsTable()) {
        texts.push_back(setting.access.print(values));
    }
    return texts;
}

QByteArray savedAsWorkspace(SettingValues values)
{
    values.source.inputs = {"a.csv"};
    return toJson({values, {values.source}, {}});
}

const Setting& settingOfThisRow()
{
    return settingNamed(QTest::currentDataTag());
}

void addRowForEachSetting()
{
    QTest::addColumn<bool>("unused");
    for (const Setting& setting : settingsTable()) {
        QTest::newRow(std::string(setting.name).c_str()) << true;
    }
}

} // namespace

class SettingsTableTest : public QObject {
    Q_OBJECT

private slots:
    void entriesAreComplete()
    {
        std::set<std::string_view> earlier;
        for (const Setting& setting : settingsTable()) {
            const std::string name(setting.name);
            QVERIFY2(setting.needs.empty() || earlier.contains(setting.needs), name.c_str());
            QVERIFY2(earlier.insert(setting.name).second, name.c_str());
            QVERIFY2(!setting.help.empty() && setting.valueName.empty() == setting.isSwitch(), name.c_str());
            QVERIFY2(std::ranges::count(settingsIn(setting.section), setting.name, &Setting::name) == 1, name.c_str());
        }
        QVERIFY_THROWS_EXCEPTION(std::out_of_range, settingNamed("expiry"));
    }

    void eachSettingHasItsOwnMember_data() { addRowForEachSetting(); }

    void eachSettingHasItsOwnMember()
    {
        const Setting& setting = settingOfThisRow();
        QVERIFY(!samplesOf(setting).empty());
        for (const SettingValues& values : samplesOf(setting)) {
            QCOMPARE(values.source != SourceSpec(), setting.isOfSource());
            for (const Setting& other : settingsTable()) {
                QCOMPARE(other.hasDefault(values), &other != &setting);
            }
        }
    }

    void eachSettingRoundTripsThroughText_data() { addRowForEachSetting(); }

    void eachSettingRoundTripsThroughText()
    {
        const Setting& setting = settingOfThisRow();
        for (const SettingValues& values : samplesOf(setting)) {
            SettingValues copy;
            setting.restore(copy, setting.access.print(values));
            QCOMPARE(allTexts(copy), allTexts(values));
            QCOMPARE(copy.source, values.source);
            QCOMPARE(copy.engine.tuning, values.engine.tuning);
            QCOMPARE(copy.engine.prediction, values.engine.prediction);
        }
    }

    void eachSettingRoundTripsThroughAWorkspace_data() { addRowForEachSetting(); }

    void eachSettingRoundTripsThroughAWorkspace()
    {
        const Setting& setting = settingOfThisRow();
        for (const SettingValues& values : samplesOf(setting)) {
            const QByteArray json = savedAsWorkspace(values);
            const QJsonDocument document = QJsonDocument::fromJson(json);
            const QJsonValue place = setting.isOfSource() ? document["sources"][0] : document["settings"];
            QVERIFY2(place.toObject().contains(QTest::currentDataTag()), json);
            const Workspace opened = workspaceFromJson(json);
            QCOMPARE(allTexts({opened, opened.sources.front()}), allTexts(values));
        }
    }

    void aWorkspaceLeavesDefaultsOut()
    {
        const QJsonDocument document = QJsonDocument::fromJson(savedAsWorkspace({}));
        QCOMPARE(document["sources"][0].toObject().keys(), QStringList{"inputs"});
        QCOMPARE(document["settings"].toObject().keys(), QStringList{"backend"});
    }
};

QTEST_GUILESS_MAIN(SettingsTableTest)
#include "settings_table_test.moc"
