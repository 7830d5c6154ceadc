"""Measures the ratios in docs/performance.md on the open recordings: `python scripts/benchmark.py [PART ...]`.

Both sides of a ratio are timed in the same run. Run it on an idle machine, with the extras bench and rnnoise.
"""

import argparse
import os
import platform
import sys
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")  # before NumPy loads
sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for the plain formulas

from benchmarks import commands, experiments, methods
from threadpoolctl import threadpool_info

PARTS = {
    "nmf": methods.nmf_against_scikit_learn,
    "gmm": methods.gmm_against_formulas,
    "fit": methods.fit_against_scikit_learn,
    "network": methods.network_against_rnnoise,
    "agreement": methods.agreement_with_formulas,
    "growth": methods.growth_with_components,
    "each": methods.each_component,
    "start": commands.start_up,
    "commands": commands.each_command,
    "hour": commands.an_hour_of_audio,
    "nmf2008": experiments.nmf2008_against_its_metrics,
    "demo": experiments.demo,
    "trials": experiments.many_trials,
    "corpus": experiments.large_corpus,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"from {', '.join(PARTS)}; default: all")
    chosen = parser.parse_args().parts or list(PARTS)
    if unknown := set(chosen) - PARTS.keys():
        parser.error(f"unknown parts: {', '.join(unknown)}")
    blas = next(pool for pool in threadpool_info() if pool["user_api"] == "blas")
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, "
        f"{blas['internal_api']} {blas['version']} ({blas.get('architecture')} kernels)"
    )
    for name in chosen:
        print(f"\n## {name}", flush=True)
        for line in PARTS[name]():
            print(line, flush=True)


if __name__ == "__main__":
    main()
