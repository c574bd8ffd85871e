"""Runs one job and writes its records with the pipeline's labels: PROGRAM JOB THREADS LABELS OUTPUT."""

import json
import subprocess
import sys
from pathlib import Path


def main(program: str, job: str, threads: str, labels: str, output: str) -> int:
    command = [program, "--threads", threads, "experiment", job]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode == 0:
        records = [json.loads(line) | json.loads(labels) for line in result.stdout.splitlines()]
        lines = [json.dumps(record, sort_keys=True, separators=(",", ":")) + "\n" for record in records]
        Path(output).write_text("".join(lines), encoding="utf-8")
    return result.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
