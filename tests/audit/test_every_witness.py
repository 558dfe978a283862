"""Every fixed witness in the catalogue verifies from its stored file, and not once altered."""

from fractions import Fraction

import pytest

from tailaudit.audit.claim import Claim, Context, Reading
from tailaudit.audit.judge import judge
from tailaudit.audit.result import ClaimResult
from tailaudit.base.settings import Settings
from tailaudit.checks.exact import Witness
from tailaudit.checks.verify import verify_result
from tailaudit.pipeline.catalogue import all_claims

# Each witness alone, so that nothing is simulated.
ALONE = {
    f"{claim.id}:{check.name}": Claim(claim.id, printed=Reading("", [check]))
    for claim in all_claims()
    for check in claim.checks
    if isinstance(check, Witness) and not callable(check.parameters)
}


@pytest.fixture(scope="module", params=ALONE)
def stored(request, tmp_path_factory):
    claim, path = ALONE[request.param], tmp_path_factory.mktemp("witness") / "result.json"
    judge(claim, Context(Settings(scale="quick"), {})).write(path)
    return claim, ClaimResult.read(path)


def verifies(claim, result, **changes):
    evidence = result.printed.evidence[0].model_copy(update=changes)
    printed = result.printed.model_copy(update={"evidence": [evidence]})
    findings = verify_result(result.model_copy(update={"printed": printed}), claim)
    return all(finding.passed for finding in findings)


def alterations(value):
    """Copies of a JSON value with one number changed."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from (value | {key: new} for new in alterations(item))
    elif isinstance(value, list):
        for i, item in enumerate(value):
            yield from ([*value[:i], new, *value[i + 1 :]] for new in alterations(item))
    elif isinstance(value, int):
        yield value + 1
    else:
        try:
            number = Fraction(value)
        except (ValueError, TypeError):
            return
        yield str(number + 1)


def test_there_are_witnesses():
    assert "lemma-2.2:stopped-at-zero" in ALONE


def test_the_stored_witness_verifies(stored):
    claim, result = stored
    assert result.printed.verdict == "refuted"
    assert verifies(claim, result)


def test_an_altered_outcome_does_not_verify(stored):
    claim, result = stored
    replay = result.printed.evidence[0].replay
    forged = replay.model_copy(update={"observed": replay.observed + " 0"})
    assert not verifies(claim, result, replay=forged)


def test_altered_parameters_do_not_verify(stored):
    # Some change may give another true witness with the same record, but not every change.
    claim, result = stored
    parameters = result.printed.evidence[0].parameters
    changed = list(alterations(parameters)) or [parameters | {"unknown": 1}]
    assert not all(verifies(claim, result, parameters=altered) for altered in changed)


def test_a_reworded_witness_still_verifies(stored):
    claim, result = stored
    replay = result.printed.evidence[0].replay
    reworded = replay.model_copy(
        update={
            "observed": f"in other words, {replay.observed}",
            "hypotheses": {f"that {text}": met for text, met in replay.hypotheses.items()},
        }
    )
    assert verifies(claim, result, replay=reworded, description="as it was once put")
