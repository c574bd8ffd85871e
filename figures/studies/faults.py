"""The two faults of the Bloom-filter intersection."""

import pandas as pd

from figures.records import select


def _near_rate(records: pd.DataFrame, enlarged: bool) -> str:
    runs = select(records, group="near-misses", enlarged=enlarged)
    return f"{runs['near_reported'].sum() / runs['near_items'].sum():.2%}"


def _auc(records: pd.DataFrame, enlarged: bool) -> str:
    return f"{select(records, group='leak', enlarged=enlarged)['auc'].mean():.3f}"


def tables(records: pd.DataFrame) -> dict[str, pd.DataFrame]:
    rows = [
        {
            "T of N": f"{threshold} of {parties}",
            "Near misses reported": _near_rate(runs, False),
            "Same, enlarged": _near_rate(runs, True),
            "Membership AUC": _auc(runs, False),
            "AUC, enlarged": _auc(runs, True),
        }
        for (parties, threshold), runs in records.groupby(["parties", "threshold"])
    ]
    return {"table": pd.DataFrame(rows)}


def numbers(records: pd.DataFrame) -> dict[str, str]:
    return {"auc": _auc(select(records, parties=3), False)}
