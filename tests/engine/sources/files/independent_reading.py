"""Reads the public data files with none of Tidemark's code, to compare Tidemark's reading with.

    independent_reading.py DATA OUT

For each case it writes OUT/NAME.args, Tidemark's arguments a line each, and OUT/NAME.frames, the updates that these
should give. It needs NumPy and netCDF4.
"""

import csv
import gzip
import json
import math
import struct
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import netCDF4
import numpy

# Nanoseconds, station, readings.
Update = tuple[int, str, list[float]]
Case = tuple[str, list[object], Iterable[Update]]


def lines(path: Path) -> list[str]:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode("utf-8-sig").splitlines()


def nanoseconds(moment: datetime, zone: tzinfo = timezone.utc) -> int:
    aware = moment if moment.tzinfo else moment.replace(tzinfo=zone)
    return (aware - datetime(1970, 1, 1, tzinfo=timezone.utc)) // timedelta(microseconds=1) * 1000


def one_reading_rows(rows: Iterable[Update]) -> Iterator[Update]:
    """Joins neighbours of one station and time, and leaves out those with no reading."""
    for (time, station), run in groupby(rows, lambda row: row[:2]):
        if readings := [reading for row in run for reading in row[2]]:
            yield time, station, readings


def windowed(updates: Iterable[Update], length: int) -> Iterator[Update]:
    windows: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=length))
    seen: set[str] = set()
    for update in sorted(updates, key=lambda update: update[0]):
        if repr(update) not in seen:
            windows[update[1]].extend(update[2])
        seen.add(repr(update))
        yield update[0], update[1], list(windows[update[1]])


def ndbc(path: Path, station: str, pick: Callable[[dict[str, str], list[str]], list[str]], code: float) -> list[Update]:
    header, *rows = [line.lstrip("#").split() for line in lines(path) if not line.startswith(("#yr", "#text"))]
    first = header.index("MM") - 1
    width = 5 if "mm" in header else 4
    updates = []
    for row in rows:
        year, *rest = map(int, row[first : first + width])
        moment = datetime(year + 1900 if year < 100 else year, rest[0], rest[1], rest[2], sum(rest[3:]))
        cells = pick(dict(zip(header, row)), row[first + width :])
        readings = [float(cell) for cell in cells if cell != "MM" and float(cell) != code]
        updates.append((nanoseconds(moment), station or row[0], readings))
    return list(one_reading_rows(updates))


def column(*names: str) -> Callable[[dict[str, str], list[str]], list[str]]:
    return lambda row, _: [row[name] for name in names if name in row]


def ndbc_cases(data: Path) -> Iterator[Case]:
    for file, value in [("44013.txt", "WTMP"), ("TPLM2.txt.gz", "WSPD"), ("44013.spec.gz", "SwH"),
                        ("44029.ocean.gz", "SAL")]:
        path = data / "ndbc/realtime" / file
        yield file, [path, "--value", value], ndbc(path, file[:5], column(value), math.nan)
    for path in sorted((data / "ndbc/historical").iterdir()):
        yield path.name, [path, "--value", "WDIR"], ndbc(path, path.name[:5], column("WDIR", "WD"), 999)
    path = data / "ndbc/realtime/44029.adcp.gz"
    yield "currents", [path, "--value", "SPD*"], ndbc(path, "44029", lambda _, cells: cells[2::3], math.nan)
    path = data / "ndbc/spectra/44013.data_spec.gz"
    yield "spectra", [path], ndbc(path, "44013", lambda _, cells: cells[1::2], math.nan)
    path = data / "ndbc/spectra/swden_2018-01.txt.gz"
    yield "old spectra", [path], ndbc(path, "swden_2018-01", lambda _, cells: cells, 999)
    files = sorted((data / "ndbc/latest_obs").iterdir())
    reports = [update for file in files for update in ndbc(file, "", column("WTMP"), math.nan)]
    yield "latest_obs", [data / "ndbc/latest_obs"], reports
    yield "latest_obs in windows", [*files, "--window", 5], windowed(reports, 5)


def pedestrians(path: Path, pattern: str) -> Iterator[Update]:
    header, *rows = csv.reader(lines(path))
    for date, hour, *counts in filter(any, rows):
        time = nanoseconds(datetime.strptime(date, pattern) + timedelta(hours=int(hour)))
        for name, count in zip(header[2:], counts):
            if count not in ("", "-1", "undefined", "N/A"):
                yield time, name.strip(), [float(count)]


def decimal_comma(text: str) -> list[float]:
    return [float(text.replace(",", "."))] if text else []


def table_cases(data: Path) -> Iterator[Case]:
    folder = data / "stations/molene"
    yield "molene", [folder, "--value", "t", "--station", "numer_sta", "--missing", "mq"], [
        (nanoseconds(datetime.strptime(row["date"], "%Y%m%d%H%M%S")), row["numer_sta"], [float(row["t"])])
        for file in sorted(folder.iterdir())
        for row in csv.DictReader(lines(file))
        if row["t"] not in (None, "mq")
    ]
    path = data / "stations/qld_wave_buoys_2024-04.csv.gz"
    value = "SeaSurfaceTemperature"
    buoys = list(one_reading_rows(
        (int(row["Seconds"]) * 10**9, row["Site"], [] if row[value] == "-99.9" else [float(row[value])])
        for row in csv.DictReader(lines(path))
    ))
    yield "queensland", [path, "--value", value, "--missing", -99.9, "--timezone", "Australia/Brisbane"], buoys
    yield "queensland in seconds", [path, "--value", value, "--time", "Seconds"], buoys
    for file, pattern in [("2019.csv", "%d/%m/%Y"), ("2012.csv.gz", "%d-%b-%y")]:
        path = data / f"stations/melbourne_pedestrians_January_{file}"
        yield f"pedestrians {file}", [path, "--wide", "--missing", "-1,undefined"], pedestrians(path, pattern)

    hobo, tomst = data / "csv/hobo_20024370.txt", data / "csv/tomst_data_91212414_0.csv"
    prague = ZoneInfo("Europe/Prague")
    yield "two loggers", [f"{hobo}?value=temp&date-order=dmy&timezone=Europe/Prague", f"{tomst}?value=4"], [
        *one_reading_rows(
            (nanoseconds(datetime.strptime(row[0], "%d.%m.%Y %H:%M:%S"), prague), hobo.stem, decimal_comma(row[1]))
            for row in csv.reader(lines(hobo)[1:], delimiter=";")
        ),
        *((nanoseconds(datetime.strptime(row[1], "%Y.%m.%d %H:%M")), tomst.stem, decimal_comma(row[3]))
          for row in csv.reader(lines(tomst), delimiter=";")),
    ]


def netcdf_times(variable: Any, grain: int) -> list[int]:
    moments = netCDF4.num2date(variable[:], variable.units, only_use_cftime_datetimes=False)
    return [(nanoseconds(moment) + grain // 2) // grain * grain for moment in moments]


def argo(path: Path, name: str) -> Iterator[Update]:
    with netCDF4.Dataset(path) as file:
        file.set_auto_chartostring(False)
        table = "row" in file.dimensions
        floats = netCDF4.chartostring(file["platform_number" if table else "PLATFORM_NUMBER"][:].data)
        times = netcdf_times(file["time"], 1000) if table else netcdf_times(file["JULD"], 10**6)
        values = file[name][:].reshape(len(times), -1)
        flags = file[name + ("_qc" if table else "_QC")][:].data
        good = numpy.ma.masked_where((flags == b"3") | (flags == b"4"), values)
        yield from one_reading_rows(
            (time, str(number).strip(), row.compressed().tolist()) for time, number, row in zip(times, floats, good)
        )


def netcdf_cases(data: Path) -> Iterator[Case]:
    for path in sorted((data / "profiles").glob("*_prof.nc")):
        for name in ("TEMP", "PSAL", "PSAL_ADJUSTED"):
            if updates := list(argo(path, name)):
                yield f"{path.stem} {name}", [path, "--value", name], updates
    path = data / "profiles/ArgoFloats-synthetic-BGC_labrador.nc"
    for name in ("temp_adjusted", "psal_adjusted", "doxy_adjusted"):
        yield f"labrador {name}", [path, "--value", name], argo(path, name)
    path = data / "profiles/ndbc_41001_swden.nc"
    with netCDF4.Dataset(path) as file:
        spectra = zip(netcdf_times(file["time"], 1), file["spectral_wave_density"][:])
        yield "netCDF spectra", [path, "--value", "spectral_wave_density"], list(
            one_reading_rows((time, file.station, bands.compressed().tolist()) for time, bands in spectra)
        )


def messages(path: Path) -> list[tuple[int, Any]]:
    stamped = (line.split(": ", 1) for line in lines(path) if line[:1].isdigit())
    return [(int(Decimal(stamp) * 10**9), json.loads(text)) for stamp, text in stamped]


def market_cases(data: Path) -> Iterator[Case]:
    path = data / "market/COINBASE.ws.28.0.gz"
    coinbase = messages(path)
    trades = list(one_reading_rows(
        (nanoseconds(datetime.fromisoformat(m["time"])), m["product_id"], [float(m["price"])])
        for _, m in coinbase if m["type"] == "match"
    ))
    arguments: list[object] = [path, "--where", "type=match", "--value", "price"]
    yield "trades", arguments, trades
    yield "trades in windows", [*arguments, "--window", 10], windowed(trades, 10)
    yield "books", [path, "--value", "bids.*.0"], [
        (stamp, m["product_id"], [float(price) for price, _ in m["bids"]]) for stamp, m in coinbase if "bids" in m
    ]
    path = data / "market/BINANCE_FUTURES.ws.1.0.gz"
    binance = [(stamp, message["data"]) for stamp, message in messages(path)]
    yield "depth", [path, "--station", "data.s", "--time", "data.E", "--value", "data.b.*.0"], [
        (m["E"] * 10**6, m["s"], [float(price) for price, _ in m["b"]]) for _, m in binance if m["e"] == "depthUpdate"
    ]
    yield "quotes", [path, "--station", "data.s", "--where", "data.e=bookTicker", "--value", "data.B"], one_reading_rows(
        (stamp, m["s"], [float(m["B"])]) for stamp, m in binance if m["e"] == "bookTicker"
    )


def binary_cases(data: Path) -> Iterator[Case]:
    for path in sorted((data / "binary").glob("*.dat")):
        sizes = [math.sqrt(i * i + q * q) for i, q in struct.iter_unpack("<hh", path.read_bytes())]
        yield path.name, [path, "--raw", "ci16", "--length", 1000, "--rate", "20e6"], [
            (first * 50, path.stem, sizes[first : first + 1000]) for first in range(0, len(sizes), 1000)
        ]


def frame(update: Update) -> bytes:
    time, station, readings = update
    name = station.encode()
    head = struct.pack("<4sBBHIq", b"\xffTMF", 1, 0, len(name), len(readings), time)
    return head + name + bytes(-len(name) % 4) + struct.pack(f"<{len(readings)}f", *readings) + b"\xffEND"


def main(data: Path, out: Path) -> None:
    for cases in (ndbc_cases, table_cases, netcdf_cases, market_cases, binary_cases):
        for name, arguments, updates in cases(data):
            (out / f"{name}.args").write_text("\n".join(map(str, arguments)))
            (out / f"{name}.frames").write_bytes(b"".join(map(frame, sorted(updates, key=lambda update: update[0]))))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
