"""Writes the samples of packed_files_test into the folder that is its argument, with other programs' writers."""

import bz2
import datetime as dt
import gzip
import io
import lzma
import os
import pickle
import sqlite3
import subprocess
import sys
import tarfile
import wave
import zipfile
from pathlib import Path

import netCDF4
import numpy
import openpyxl
import xlsxwriter

os.chdir(sys.argv[1])
HEAD, FIRST, SECOND = b"time,value\n", b"1,1.5\n", b"2,2.5\n"
TABLE = HEAD + FIRST + SECOND


def put(name, data):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(data)


def piped(data, *command):
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def flipped(data, at):
    changed = bytearray(data)
    changed[at] ^= 1
    return bytes(changed)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


def tarred(members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return out.getvalue()


def zstd(data, *options):
    return piped(data, "zstd", *options)


def compressed_files():
    for ending, pack, checksum in [("gz", gzip.compress, -6), ("zst", zstd, -2), ("xz", lzma.compress, -28),
                                   ("bz2", bz2.compress, -3)]:
        put(f"two/log.csv.{ending}", pack(HEAD + FIRST) + pack(SECOND) + bytes(4))
        put(f"cut/log.csv.{ending}", pack(HEAD + FIRST) + pack(SECOND)[:9])
        put(f"bad/log.csv.{ending}", flipped(pack(TABLE), checksum))
    put("junk.gz", gzip.compress(TABLE) + b"3,3.5\n")
    put("twice.gz", gzip.compress(gzip.compress(TABLE)))
    put("window.zst", zstd(TABLE, "--long=30"))
    put("window.xz", piped(TABLE, "xz", "--lzma2=dict=192MiB,mf=hc3"))
    put("bomb.zst", zstd(HEAD) + zstd(FIRST * 2_000_000) * 100)


def archives():
    members = {"x/b.csv": HEAD + FIRST, "./x/a.csv.gz": gzip.compress(HEAD + b"1,7\n"), "__MACOSX/x/b.csv": TABLE,
               "x/.c.csv": TABLE, "../Å.csv": HEAD + SECOND}
    put("set.zip", zipped(members))
    put("set.tar.gz", gzip.compress(tarred(members)))
    put("sites.zip", zipped({"north/d.csv": HEAD + FIRST, "south/d.csv": HEAD + FIRST}))
    put("order.zip", zipped({"a.csv": HEAD + b"01/02/2026,1\n", "b.csv": HEAD + b"13/02/2026,2\n"}))
    put("mixed.zip", zipped({"a.csv": TABLE, "b.pdf": b"%PDF-1.7\n"}))
    put("nested.zip", zipped({"inner.zip": zipped({"a.csv": TABLE})}))
    put("cut.zip", zipped(members)[:200])
    put("cut.tar", tarred({"a.csv": TABLE * 100})[:1200])
    put("bad.tar.gz", flipped(gzip.compress(tarred(members)), -6))
    stored = zipped({"a.csv": TABLE}, zipfile.ZIP_STORED)
    put("bad.zip", flipped(stored, stored.index(b"2.5")))
    size, huge = len(TABLE).to_bytes(4, "little"), (3 << 30).to_bytes(4, "little")
    put("bomb.zip", stored.replace(size + size, size + huge))
    # Parsing them would end at the limit of an update's readings, so only looking ahead finds the bomb.
    tight = zstd(HEAD + FIRST * 2_000_000)
    put("bombs.zip", zipped({f"{i}.csv.zst": tight for i in range(30)}))
    rows = HEAD + FIRST * 2_000_000
    stated, less = ((len(rows) - cut).to_bytes(4, "little") for cut in (0, 2_000_000))
    put("lying.zip", zipped({"a.csv": rows}).replace(stated, less))
    put("many.zip", zipped({str(i): b"" for i in range(100_001)}, zipfile.ZIP_STORED))
    put("plain.csv", TABLE)
    subprocess.run(["zip", "-qP", "secret", "locked.zip", "plain.csv"], check=True)

    numpy.save("n.npy", numpy.array([1.0, 2.0]))
    with netCDF4.Dataset("t.nc", "w") as file:
        file.createDimension("n", 1)
        file.createVariable("t", "f4", "n")[:] = [4]
    put("t.nc.gz", gzip.compress(Path("t.nc").read_bytes()))
    put("npy.zip", zipped({"n.npy": Path("n.npy").read_bytes()}))


def book(name, sheets, hidden=(), **settings):
    workbook = openpyxl.Workbook(**settings)
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    workbook.save(name)


def bare_book(rows):
    """As a writer of strict XML has it, with prefixes and without the places of cells."""
    space = "http://purl.oclc.org/ooxml"

    def part(root, inner):
        inner = inner.replace("</", "\0").replace("<", "<x:").replace("\0", "</x:")
        return f'<x:{root} xmlns:x="{space}/spreadsheetml/main" xmlns:q="{space}/r">{inner}</x:{root}>'

    return zipped({
        "xl/workbook.xml": part("workbook", '<sheets><sheet name="S" q:id="a"/></sheets>'),
        "xl/_rels/workbook.xml.rels": part("Relationships", '<Relationship Id="a" Target="/xl/s.xml"/>'),
        "xl/s.xml": part("worksheet", f"<sheetData>{rows}</sheetData>")})


def workbooks():
    noon = dt.datetime(2026, 1, 31, 12)
    head = ["time", "station", "value"]
    data = [head, [noon, "a", 7.1]]
    book("plain.xlsx", {"S": [["Harbour, east"], [], head, [noon, "#2, \"b\"", 7.1], [noon, "c"], [noon, "d", "#DIV/0!"],
                              [noon + dt.timedelta(minutes=20, milliseconds=250), "e", "8.5"]]})
    book("margin.xlsx", {"S": [head, [noon, "a", 1, None, "mean", 1.5], [noon, "b", 2]]})
    book("points.xlsx", {"S": [["time", "value"], [1, 1.204], [2, 998]]})
    with xlsxwriter.Workbook("commas.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for row, cells in enumerate([["time", "value"], [1, 1.204], [2, 998], [3, "1,5"]]):
            sheet.write_row(row, 0, cells)
    book("iso.xlsx", {"S": data}, iso_dates=True)
    book("parts.xlsx", {"S": [["date", "time", "value", "ok"], [noon.date(), dt.time(9, 20), 1, True],
                              [noon.date(), dt.time(9, 40), 2, False]]})
    book("formula.xlsx", {"S": data + [[noon, "b", "=C2*2"]]})
    book("notes.xlsx", {"About": [["Made by hand"]], "Empty": [], "Data": data, "List": [[1]]}, hidden=["List"])
    book("two.xlsx", {"Süd": data, "Nord": [head, [noon, "n", 3]]})
    put("book.zip", zipped({"in.xlsx": Path("iso.xlsx").read_bytes()}))

    with xlsxwriter.Workbook("inline.xlsx", {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([["time", "value"], [1, 1.204], [2, 998], [3, "1,5"]]):
            sheet.write_row(number, 0, row)
    with xlsxwriter.Workbook("styled.xlsx", {"date_1904": True}) as workbook:
        sheet = workbook.add_worksheet()

        def style(code):
            return workbook.add_format({"num_format": code})

        sheet.write_row("B2", ["time", "station"])
        sheet.write_rich_string("D2", "val", workbook.add_format({"bold": True}), "ue")
        for row in (3, 4):
            sheet.write_datetime(f"B{row}", noon, style(r"[$-407]dd\.mm\.yyyy\ hh:mm;@"))
            sheet.write(f"C{row}", 40 + row, style("0000"))
        sheet.write_formula("D3", "=1+1.5", style('[Red]0.0 "days"'), 2.5)
        sheet.write_formula("D4", "=1+2")

    with xlsxwriter.Workbook("merged.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row("A1", head)
        sheet.merge_range("B2:B4", "a")
        sheet.write_column("A2", [1, 2, 3, 4])
        sheet.write_column("C2", [None, 6, 7, 8])

    def with_units(name, rows):
        with xlsxwriter.Workbook(name) as workbook:
            sheet = workbook.add_worksheet()
            for number, row in enumerate(rows):
                for column, cell in enumerate(row):
                    value, code = cell if isinstance(cell, tuple) else (cell, "General")
                    sheet.write(number, column, value, workbook.add_format({"num_format": code}))

    def series(name, *cells, header="value"):
        with_units(name, [["time", header], *enumerate(cells, 1)])

    series("degrees.xlsx", (5, '0.0 "°C"'), (50, r"0.0\°\F;[Red]\-0.0\°\F"), (41, 'General" F"'), (7, "0.0"))
    series("energy.xlsx", (2, r'#,##0.0\ "kWh"'), (500, "0 Wh"), (3000, '0.0, "kWh"'), (4, '0,, "GWh"'))
    series("phase.xlsx", (2, '0 "A"'), 3, (500, '0"mA"'), header="Phase 1")
    series("money.xlsx", (2, '_("$"* #,##0.00_)'), (3, "#,##0.00 [$€-407]"))
    series("shares.xlsx", "46 %", (0.45, "0%"), (0.125, "0.0%"), (47, '0"%"'))
    series("unitless.xlsx", (2, '0 "kW"'), (0.45, "0.00"), (12000, '0,"K"'), (3, '0 "pieces"'))
    with_units("depths.xlsx", [["time", (10, '0 "m"'), (20, '0 "m"')],
                               ["2026-01-31 12:00", (1, '0 "°C"'), (50, '0 "°F"')]])
    with_units("minutes.xlsx", [["time", "value"], [(1, '0 "min"'), 5], [(2, '0 "min"'), 6]])
    with_units("keys.xlsx", [["time", "depth", "height", "value"],
                             [(1, '0 "s"'), (10, '0 "m"'), (2, '0 "m"'), (5, '0 "°C"')]])

    value = '<row><c t="inlineStr"><is><t>value</t><rPh><t>hint</t></rPh></is></c></row>'
    put("strict.xlsx", bare_book(value + "<row><c><v>7.0999999999999996</v></c></row>"))
    put("broken.xlsx", bare_book(value + "<row><c><v>1</v></row>"))
    put("far.xlsx", bare_book(value + '<row r="4000000000"><c><v>1</v></c></row>'))
    put("lacking.xlsx", bare_book(value + '<row><c t="s"><v>3</v></c></row>'))


def wav(samples, width=2, channels=1):
    out = io.BytesIO()
    with wave.open(out, "wb") as file:
        file.setparams((channels, width, 4, 0, "NONE", ""))
        file.writeframes(b"".join(each.to_bytes(width, "little", signed=width > 1) for each in samples))
    return out.getvalue()


def sounds():
    put("two.wav", wav([-32768, 2, 3, 32767], channels=2))
    put("two.wav.gz", gzip.compress(Path("two.wav").read_bytes()))
    for ending in ["flac", "aiff", "w64"]:
        subprocess.run(["sox", "two.wav", f"two.{ending}"], check=True)
    for width, samples in [(1, [0, 255]), (3, [-8388608, 8388607]), (4, [-70000, 5])]:
        put(f"w{width}.wav", wav(samples, width))
    piped(wav([-16384, 8192]), "sox", "-t", "wav", "-", "-e", "float", "float.wav")
    four = wav([1, 2, 3, 4])
    put("tagged.wav", four + b"LIST\4\0\0\0INFO")
    put("padded.wav", four + bytes(460))
    put("growing.wav", wav([]) + four[44:])
    put("stale.wav", wav([1]) + four[46:])
    put("piped.wav", four[:40] + b"\xff" * 4 + four[44:])
    put("cut.wav", four[:-3])
    put("head.wav", four[:30])


def other_formats():
    numpy.savez("a.npz", a=[1.0])
    put("a.pkl", pickle.dumps({"a": 1.5}))
    put("a.ods", zipped({"mimetype": "", "META-INF/manifest.xml": ""}))
    put("a.docx", zipped({"word/document.xml": ""}))
    Path("db").mkdir()
    sqlite3.connect("db/a.db").execute("CREATE TABLE t (v)")


compressed_files()
archives()
workbooks()
sounds()
other_formats()
