"""A short run of what benchmarks/faults.py does at length."""

from tests.support import faults


def test_every_lasting_change_is_reported_once_whatever_befalls_the_runs(tmp_path):
    with faults.runner() as run:
        trial = faults.play(run, tmp_path, seed=1, faults=10)
    assert trial.wrongs == [], "\n".join(trial.log)
    assert set(trial.struck) == set(faults.KINDS)
    assert trial.reports >= 5
