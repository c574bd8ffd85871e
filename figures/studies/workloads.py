"""Whole runs of both workloads."""

import pandas as pd

from figures import text
from figures.records import SERVER_STAGES, median, provenance, select, total_seconds


def tables(records: pd.DataFrame) -> dict[str, pd.DataFrame]:
    rows = [
        {
            "Workload": f"{workload} on {backend}",
            "Positions": text.count(median(runs, "positions")),
            "Threads": text.count(median(runs, "threads")),
            "Upload": text.size(median(runs, "upload_bytes")),
            "Warm-up": text.timing(select(runs, stage="warm-up")["wall_seconds"]),
            "Stream": text.timing(select(runs, stage="stream")["wall_seconds"]),
            "Threshold": text.timing(select(runs, stage="threshold")["wall_seconds"]),
            "Figures are": provenance(runs),
        }
        for (workload, backend), runs in records.groupby(["workload", "backend"], sort=False)
    ]
    return {"table": pd.DataFrame(rows)}


def numbers(records: pd.DataFrame) -> dict[str, str]:
    tpsi = select(records, group="tpsi")
    return {
        "size": text.count(median(tpsi, "size")),
        "threads": text.count(median(tpsi, "threads")),
        "server": text.duration(total_seconds(tpsi, SERVER_STAGES)),
    }
