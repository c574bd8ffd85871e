"""Pasta's two layouts on BFV."""

import pandas as pd

from figures import text
from figures.records import median, select

YARDSTICK_WORDS = 16384
LAYOUTS = {"bfv-packed": "packed", "bfv": "sliced"}


def _per_word(records: pd.DataFrame, backend: str) -> float:
    return median(records, "seconds_per_word", backend=backend, stage="stream")


def tables(records: pd.DataFrame) -> dict[str, pd.DataFrame]:
    rows = []
    for backend, runs in records.groupby("backend", sort=False):
        stream, yardstick = select(runs, stage="stream"), select(runs, stage="fhe-multiplication")
        multiplication = (yardstick["wall_seconds"] / yardstick["multiplications"]).median()
        rows.append(
            {
                "Layout": LAYOUTS[backend],
                "Parameters": stream["parameters"].iloc[0],
                "Words": text.count(median(stream, "words")),
                "Key set-up": text.duration(median(runs, "wall_seconds", stage="warm-up")),
                "Per word": text.timing(stream["seconds_per_word"]),
                "Peak memory": text.size(stream["peak_memory_bytes"].max()),
                "Multiplications": text.figure(YARDSTICK_WORDS * _per_word(runs, backend) / multiplication),
            }
        )
    return {"table": pd.DataFrame(rows)}


def numbers(records: pd.DataFrame) -> dict[str, str]:
    sliced = _per_word(records, "bfv")
    return {"per-word": text.duration(sliced), "gain": text.ratio(_per_word(records, "bfv-packed") / sliced)}
