"""The threshold under encryption as the parties grow in number."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from figures import style, text
from figures.records import median, quoted, select


def _per_position(records: pd.DataFrame) -> pd.DataFrame:
    work = records["method"].where(records["stage"] == "threshold", "all parties' Kreyvium")
    data = records.assign(
        series=work + " on " + records["backend"], seconds=records["wall_seconds"] / records["positions"]
    )
    return data[data["stage"].isin(["stream", "threshold"])]


def latency(records: pd.DataFrame) -> Figure:
    figure, axes = style.canvas(2.2)
    sns.lineplot(
        _per_position(records),
        x="parties",
        y="seconds",
        hue="series",
        style="series",
        ax=axes[0],
        **style.LINES,
    )
    axes[0].set(yscale="log", xlabel="N, with T half of it", ylabel="Seconds per position")
    axes[0].xaxis.set_major_locator(MaxNLocator(integer=True))
    style.legend_below(figure, axes, 2)
    return figure


def tables(records: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {}


def numbers(records: pd.DataFrame) -> dict[str, str]:
    twenty = select(_per_position(records), parties=20)
    return {
        "products": text.duration(median(twenty, "seconds", series="sum-of-products on boolean")),
        "counting": text.duration(median(twenty, "seconds", series="counting on tuned")),
        "quoted": text.duration(median(quoted("parties"), "seconds_per_position", parties=20)),
    }
