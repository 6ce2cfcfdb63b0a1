#include "engine/formats/label_names.h"

#include "engine/core/series/name_words.h"
#include "engine/formats/columns.h"

namespace tidemark {

bool namesStations(std::string_view name)
{
    return !findStationColumns({std::string(name)}).empty() || sameWords(name, "friendly_name") ||
           sameWords(name, "client_id") || sameWords(name, "dev_eui") ||
           hasOnlyWords(name, {"station", "sta",      "sensor",     "site",       "buoy",        "device",   "dev",
                               "node",    "host",     "hostname",   "location",   "loc",         "place",    "city",
                               "room",    "logger",   "meter",      "probe",      "gauge",       "gage",     "well",
                               "channel", "serial",   "mac",        "topic",      "entity",      "instance", "machine",
                               "server",  "gpu",      "turbine",    "inverter",   "vehicle",     "ship",     "vessel",
                               "mmsi",    "platform", "instrument", "country",    "region",      "building", "symbol",
                               "pair",    "stations", "standort",   "messstelle", "thermometer", "ip",       "imei",
                               "pci",     "bus",      "address",    "icao",       "sender"},
                        {"id", "name", "no", "nr", "num", "number", "code", "address", "eui", "uuid", "monitoring",
                         "reference", "index"});
}

bool namesVariables(std::string_view name)
{
    return hasOnlyWords(name,
                        {"field", "variable", "var", "parameter", "param", "metric", "measurement", "measure",
                         "quantity", "element", "pollutant", "analyte", "characteristic", "indicator", "property",
                         "phenomenon", "datatype"},
                        {"name", "id", "code", "cd", "type", "observed"}) ||
           name == "__name__" || sameWords(name, "sensor_type") || sameWords(name, "value_type");
}

} // namespace tidemark
