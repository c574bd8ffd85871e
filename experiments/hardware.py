"""The declared machine, the real one, and how they differ."""

import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path

import psutil

from experiments import documents

# Each instruction set with the narrower ones that come with it.
WIDTHS = {
    "avx512": ["avx512", "avx2", "scalar"],
    "avx2": ["avx2", "scalar"],
    "neon": ["neon", "scalar"],
    "scalar": ["scalar"],
}
# The kernel keeps some of the installed memory for itself.
MEMORY_TOLERANCE = 0.1


@dataclass(frozen=True)
class Machine:
    processor: str
    cores: int
    memory_gib: float
    simd: str


def load_profile(name: str) -> Machine:
    profile = documents.read(f"hardware/{name}")
    documents.check(profile, "hardware", f"hardware/{name}")
    return Machine(**profile)


def detect() -> Machine:
    path = Path("/proc/cpuinfo")
    cpuinfo = path.read_text(encoding="utf-8") if path.exists() else ""
    model = re.search(r"^model name\s*: (.*)", cpuinfo, re.MULTILINE)
    flags = set(cpuinfo.split())
    if platform.machine() in ("aarch64", "arm64"):
        simd = "neon"
    else:
        simd = "avx512" if "avx512vl" in flags else "avx2" if "avx2" in flags else "scalar"
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    memory_gib = round(psutil.virtual_memory().total / 2**30)
    return Machine(model[1].strip() if model else platform.machine(), cores, memory_gib, simd)


def differences(declared: Machine, found: Machine) -> list[str]:
    same = {
        "processor": declared.processor == found.processor,
        "cores": declared.cores == found.cores,
        "memory_gib": abs(found.memory_gib / declared.memory_gib - 1) <= MEMORY_TOLERANCE,
        "simd": declared.simd == found.simd,
    }
    return [
        f"{name} is {getattr(found, name)}, not {getattr(declared, name)}"
        for name, matches in same.items()
        if not matches
    ]
