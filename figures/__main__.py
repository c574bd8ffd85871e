"""The commands that the pipeline calls."""

import argparse
import importlib
from pathlib import Path

from figures import docs, records, text


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m figures")
    commands = parser.add_subparsers(dest="command", required=True)
    figure = commands.add_parser("figure", help="draw one figure")
    results = commands.add_parser("results", help="write a study's tables and numbers as LaTeX macros")
    commands.add_parser("docs", help="rewrite the results in the README and docs from data/reference")
    for command in (figure, results):
        command.add_argument("study")
        if command is figure:
            command.add_argument("name")
        command.add_argument("records", type=Path)
        command.add_argument("output", type=Path)
    arguments = parser.parse_args()

    if arguments.command == "docs":
        for page in docs.PAGES:
            page.write_text(docs.refreshed(page), encoding="utf-8")
        return
    study = importlib.import_module(f"figures.studies.{arguments.study}")
    data = records.load(arguments.records)
    if arguments.command == "figure":
        getattr(study, arguments.name)(data).savefig(arguments.output, metadata={"CreationDate": None})
        return
    results_in_latex = {name: text.escape(value) for name, value in study.numbers(data).items()}
    results_in_latex |= {name: text.latex_table(table) for name, table in study.tables(data).items()}
    lines = [
        f"\\defineresult{{{arguments.study}.{name}}}{{{value}}}\n" for name, value in results_in_latex.items()
    ]
    arguments.output.write_text("".join(lines), encoding="utf-8")


main()
