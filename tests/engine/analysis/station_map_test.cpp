#include "engine/analysis/places/station_map.h"

#include <QTest>

#include <random>

using namespace tidemark;

namespace {

using Ids = std::vector<StationId>;

Ids neighboursOf(StationMap& map, StationId id, std::size_t count)
{
    std::vector<StationMap::Neighbour> room(count);
    Ids ids;
    for (const StationMap::Neighbour found : map.findNeighbours(id, room)) {
        ids.push_back(found.id);
    }
    return ids;
}

/// Returns how often a station was told to search again.
int report(StationMap& map, const std::vector<Location>& places, int rounds)
{
    int searches = 0;
    for (int round = 0; round < rounds; ++round) {
        for (StationId id = 0; id < places.size(); ++id) {
            if (map.update(id, places[id])) {
                neighboursOf(map, id, 3);
                ++searches;
            }
        }
    }
    return searches;
}

/// By the law of cosines.
double angleBetween(Location a, Location b)
{
    const auto radians = [](float degrees) { return static_cast<double>(degrees) * std::numbers::pi / 180; };
    return std::acos(std::sin(radians(a.latitude)) * std::sin(radians(b.latitude)) +
                     std::cos(radians(a.latitude)) * std::cos(radians(b.latitude)) *
                         std::cos(radians(a.longitude - b.longitude)));
}

std::vector<Location> scattered(std::size_t count)
{
    std::mt19937 random(1);
    std::vector<Location> places(count);
    for (Location& place : places) {
        place = {std::uniform_real_distribution<float>(-90, 90)(random),
                 std::uniform_real_distribution<float>(-180, 180)(random)};
    }
    return places;
}

} // namespace

class StationMapTest : public QObject {
    Q_OBJECT

private slots:
    void findsTheNearestAllOverTheGlobe()
    {
        const std::vector<Location> places = scattered(300);
        StationMap map;
        report(map, places, 2);
        for (StationId id = 0; id < places.size(); ++id) {
            Ids others(places.size());
            std::iota(others.begin(), others.end(), 0);
            std::erase(others, id);
            std::ranges::sort(others, {}, [&](StationId other) { return angleBetween(places[id], places[other]); });
            others.resize(8);
            QCOMPARE(neighboursOf(map, id, 8), others);
        }
    }

    void theDateLineIsNoBorder()
    {
        StationMap map;
        report(map, {{50, 179.9F}, {50, 179}, {50, -179.9F}, {50, 0}}, 2);
        std::array<StationMap::Neighbour, 1> room;
        QCOMPARE(map.findNeighbours(0, room)[0].id, 2);
        QVERIFY(std::abs(room[0].kilometres - 14.3F) < 0.1F);
    }

    void stationsMayShareAPosition()
    {
        StationMap map;
        report(map, std::vector(20'000, Location{0, 0}), 2);
        for (const StationId id : {0U, 19'999U}) {
            const Ids found = neighboursOf(map, id, 12);
            QCOMPARE(found.size(), 12);
            QCOMPARE(std::ranges::count(found, id), 0);
        }
    }

    void aStationThatMovesGetsOtherNeighboursAndBecomesTheirs()
    {
        std::vector<Location> places = {{0, 0}, {0, 1}, {0, 50}, {0, 52}, {0, 0.1F}};
        StationMap map;
        report(map, places, 2);
        QCOMPARE(neighboursOf(map, 0, 1), Ids{4});
        places[4] = {0, 50.1F};
        report(map, places, 3);
        QCOMPARE(neighboursOf(map, 4, 1), Ids{2});
        QCOMPARE(neighboursOf(map, 2, 1), Ids{4});
        QCOMPARE(neighboursOf(map, 0, 1), Ids{1});
    }

    void aFleetThatStaysSearchesOnceEvenIfItsFixesJitter()
    {
        std::vector<Location> places = scattered(500);
        StationMap map;
        QCOMPARE(report(map, places, 10), 500);
        for (Location& place : places) {
            place.latitude *= 1 - 1e-6F;
        }
        QCOMPARE(report(map, places, 10), 0);
    }

    void aLargeFleetSpreadsItsSearchesAfterAChange()
    {
        std::vector<Location> places = scattered(5000);
        StationMap map;
        QCOMPARE(report(map, places, 2), 5000);
        places.push_back({1, 1});
        int searches = 0;
        for (int round = 0; round < 200; ++round) {
            const int ofRound = report(map, places, 1);
            QVERIFY(ofRound < 100);
            searches += ofRound;
        }
        QVERIFY(searches >= 5001 && searches <= 5002);
    }

    void aStationThatHasGoneIsNotFound()
    {
        StationMap map;
        report(map, {{0, 0}, {0, 1}, {0, 2}, {0, 3}}, 2);
        map.remove(1);
        QCOMPARE(neighboursOf(map, 0, 3), (Ids{2, 3}));
        map.renumber({0, 2, 3});
        QCOMPARE(neighboursOf(map, 0, 3), (Ids{1, 2}));
    }
};

QTEST_GUILESS_MAIN(StationMapTest)
#include "station_map_test.moc"
