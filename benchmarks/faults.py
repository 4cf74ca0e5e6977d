"""Watches changing sites through kills, rollbacks, clock jumps, full disks and odd answers.

python -m benchmarks.faults [FAULTS] [SEED]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support import faults

FAULTS_PER_SITE = 25


def main() -> None:
    given = [int(argument) for argument in sys.argv[1:]]
    wanted, first_seed = (*given, *(1000, 0)[len(given) :])
    struck: Counter[str] = Counter()
    reports = wrongs = 0
    with faults.runner() as run:
        for seed, done in enumerate(range(0, wanted, FAULTS_PER_SITE), first_seed):
            with tempfile.TemporaryDirectory() as folder:
                trial = faults.play(run, Path(folder), seed, min(FAULTS_PER_SITE, wanted - done))
            struck += trial.struck
            reports += trial.reports
            wrongs += len(trial.wrongs)
            print(f"{struck.total():,} faults, {wrongs} wrong", file=sys.stderr)
            if trial.wrongs:
                print(f"seed {seed}:", *trial.log, *trial.wrongs, sep="\n  ", flush=True)
    print(f"{struck.total():,} faults:", ", ".join(f"{n} {kind}" for kind, n in struck.items()))
    print(f"{reports:,} changes reported on GitHub; {wrongs} lost, doubled, damaged or crashed")
    sys.exit(1 if wrongs else 0)


if __name__ == "__main__":
    main()
