"""Runs scripts/performance on stand-ins for the programs, whose figures make every ratio known."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parent.parent / "scripts" / "performance"


def row(method: str, rate: float, workload: str = "uniform", **others: object) -> dict:
    return {"workload": workload, "method": method, "updates_per_s": rate, "p50_us": 10, "p99_us": 20, "max_us": 30,
            "wide": False, "batch": 1, "held": 10, "memory_bytes": 300, "readings_per_update": 500, "checked": 9,
            "outputs_checked": 8, "wrong": 0, **others}


REPORT = {
    "device": "A card", "processor": "A processor", "cores": 2, "not_measured": [],
    "floors": {"launch_us": 6.1, "host_copy_bytes_per_s": 12e9},
    "rows": [row("recipe", 1e4), row("cuda-single", 1e5), row("cuda-predict-single", 5e4, p50_us=14),
             row("cuda-batch", 12e6), row("cuda-predict", 11e6), row("predictor", 4e4), row("predictor-queued", 2e6),
             row("cuda-batch-wide", 6e6, wide=True, share_of_narrow=0.5, memory_bytes=500),
             row("pipeline", 3e6, predictor=True, slowest_repeat_per_s=1, fastest_repeat_per_s=2,
                 latency_at_per_s=341_333, sent=8, lost=0, alerts=0),
             row("cuda-single", 1e4, "long", p50_us=20), row("cuda-batch", 1e6, "long", readings_per_update=4500),
             row("recipe", 500, "large"), row("cuda-predict", 4e5, "large"),
             row("cuda-single", 1e4, "long-large", p50_us=24)],
    "load": [row("cuda", 1e5, offered_per_s=1e5), row("cpu", 8e4, offered_per_s=1e5)],
}


class PerformanceScriptTest(unittest.TestCase):
    def run_script(self, programs: dict[str, str], *parts: str) -> subprocess.CompletedProcess:
        with tempfile.TemporaryDirectory() as folder:
            for name, text in programs.items():
                Path(folder, name).write_text(f"#!/bin/sh\n{text}\n", encoding="utf-8")
                Path(folder, name).chmod(0o755)
            return subprocess.run([SCRIPT, folder, *parts], capture_output=True, encoding="utf-8", check=False)

    def test_the_ratios_and_their_verdicts(self) -> None:
        done = self.run_script({"tidemark": f"echo '{json.dumps(REPORT)}'"}, "standard", "predictors", "workloads")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        for text in ["| A copy by one core | 12 GB/s |",
                     "| `cuda-batch` | 12,000,000 | 1,200 | 10 | 20 | 30 |",
                     "| `cuda-batch` | 12,000,000 | 6,000,000 | 50% | 30, 50 |",
                     "| 100,000 | 10, 20 | falls behind |",
                     "| The whole job | 3,000,000 a second | 0.25 of `cuda-batch` | at least 0.5 | missed |",
                     "| 1,100 times the recipe | at least 1,000 | met |",
                     "| 1.4 times one without | at most 1.3 | missed |",
                     "| `filter.cu`, queued | 2,000,000 a second | 200 times the recipe | at least 600 | missed |",
                     "| 5.86 times real time | at least 2 | met |",
                     "| 800 times the recipe | at least 700 | met |",
                     "| 0.75 of the standard workload's | at least 0.5 | met |",
                     "| 1.2 times that in `long` | at most 1.5 | met |"]:
            self.assertIn(text, done.stdout)

    def test_a_failed_part_is_reported_and_the_others_run(self) -> None:
        done = self.run_script({"file_benchmark": "echo '5,000 files: WRONG'; exit 1",
                                "live_benchmark": "echo 'JSON lines: 1256 MB/s (1 to 2)'; echo 'a remark'"},
                               "files", "text")
        self.assertEqual(done.returncode, 1)
        for text in ["The part files failed", "5,000 files: WRONG", "| JSON lines | 1,256 |", "    a remark"]:
            self.assertIn(text, done.stdout)

    def test_an_unknown_part_is_refused(self) -> None:
        done = self.run_script({}, "text", "nonsense")
        self.assertEqual((done.returncode, done.stdout), (2, ""))


if __name__ == "__main__":
    unittest.main()
