"""A short run of what `python -m tests.generated 5000` does at length."""

from tests.generated import tally
from tests.generated.trial import fix_in_process, try_seed


def test_the_default_fix_changes_no_build(workbench):
    verdicts = [try_seed(seed, fix_in_process, workbench) for seed in range(60)]
    faults = [tally.faults_of(verdict) for verdict in verdicts if verdict.faults]
    assert not faults, "\n".join(
        [*faults, "To see one: python -m tests.generated --seed SEED --lay-out FOLDER"]
    )

    # A tool that holds every fix changes no build either.
    plain = [verdict for verdict in verdicts if verdict.is_plain]
    assert sum(verdict.names_fixed for verdict in plain) >= 0.85 * sum(verdict.names for verdict in plain)
