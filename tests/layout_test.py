"""Checks the layout that docs/architecture.md describes. Its argument is the list of layers that CMake writes."""

import re
import sys
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE_SUFFIXES = {".h", ".cpp", ".cu", ".cuh"}
MOST_FILES_IN_A_FOLDER = 40
LAYERS_WITHOUT_QT = {"core", "index", "fleet", "analysis"}


def files_below(*folders: str) -> list[Path]:
    return [path.relative_to(ROOT) for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file()]


def includes_of(file: Path, opening: str) -> list[str]:
    if file.suffix not in SOURCE_SUFFIXES:
        return []
    return re.findall(rf'^#include {opening}([^">]+)', (ROOT / file).read_text(encoding="utf-8"), re.MULTILINE)


class Layers:
    """Each line of the list has a layer's name, its folder, and the layers that it uses."""

    def __init__(self, listing: Path) -> None:
        rows = [line.split() for line in listing.read_text(encoding="utf-8").splitlines()]
        self.by_folder: dict[Path, str] = {Path(row[1]): row[0] for row in rows}
        self.uses: dict[str, list[str]] = {row[0]: row[2:] for row in rows}

    def of(self, file: Path) -> str | None:
        return next((self.by_folder[folder] for folder in file.parents if folder in self.by_folder), None)

    def visible_from(self, layer: str) -> set[str]:
        return {layer}.union(*(self.visible_from(used) for used in self.uses[layer]))


class LayoutTest(unittest.TestCase):
    layers: Layers

    def test_folders_are_small(self) -> None:
        files = files_below("app", "benchmarks", "bindings", "docs", "engine", "tests", "ui")
        counts = Counter(file.parent for file in files)
        self.assertEqual([folder for folder, count in counts.items() if count > MOST_FILES_IN_A_FOLDER], [])

    def test_includes_are_full_paths(self) -> None:
        wrong = [
            f"{file}: {name}"
            for file in files_below("app", "benchmarks", "engine", "tests", "ui")
            for name in includes_of(file, '"')
            if not (name.endswith(".moc") or (ROOT / name).exists() or (ROOT / f"{name}.in").exists())
        ]
        self.assertEqual(wrong, [])

    def test_includes_follow_the_layers(self) -> None:
        wrong = [
            f"{file}: {name}"
            for file in files_below("app", "engine", "ui")
            for name in includes_of(file, '"')
            if not name.startswith("bindings/c/")
            and self.layers.of(Path(name)) not in self.layers.visible_from(self.layers.of(file) or "")
        ]
        self.assertEqual(wrong, [])

    def test_the_lower_layers_have_no_qt(self) -> None:
        for layer in LAYERS_WITHOUT_QT:
            self.assertLessEqual(self.layers.visible_from(layer), LAYERS_WITHOUT_QT)
        wrong = [
            f"{file}: {name}"
            for file in files_below("engine")
            for name in includes_of(file, "<")
            if name.startswith("Q") and self.layers.of(file) in LAYERS_WITHOUT_QT
        ]
        self.assertEqual(wrong, [])


if __name__ == "__main__":
    LayoutTest.layers = Layers(Path(sys.argv.pop()))
    unittest.main()
