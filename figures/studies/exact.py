"""The exact intersection under encryption."""

import pandas as pd

from figures import text
from figures.records import median


def tables(records: pd.DataFrame) -> dict[str, pd.DataFrame]:
    rows = [
        {
            "T of N": f"{threshold} of {parties}",
            "Items": text.count(size),
            "Transport": transport,
            "Parameters": runs["parameters"].iloc[0],
            "Upload": text.size(median(runs, "upload_bytes")),
            "Reply": text.size(median(runs, "reply_bytes")),
            "Time": text.timing(runs["wall_seconds"]),
            "Peak memory": text.size(runs["peak_memory_bytes"].max()),
        }
        for (parties, threshold, size, transport), runs in records.groupby(
            ["parties", "threshold", "size", "transport"]
        )
    ]
    return {"table": pd.DataFrame(rows)}


def numbers(records: pd.DataFrame) -> dict[str, str]:
    return {"threads": text.count(median(records, "threads"))}
