"""Each rule makes its theorem, and refuses a false premise, a parameter that sees t and a wrong
range. The walk S of steps z in [-1, 1] with mean 0 serves throughout.
"""

from dataclasses import replace

import pytest

from tailaudit import Bound, Claim, InputError, Lemma, Model, Proof, Rules, Study
from tailaudit.checks.proved import kernel
from tailaudit.checks.proved.goal import Goal
from tailaudit.checks.proved.kernel import NotProvedError
from tailaudit.checks.proved.vocabulary import read

STEP = "z random; abs(z) <= 1; E(z) == 0; S[t] = S[t-1] + z"
WALK = Model(start="S[0] = 0", step=STEP)
TANGENT = Lemma("log(1 + x) <= x", "x > -1")
MARKOV = Lemma("Pr(y >= a) <= E(y)/a", "y random; y >= 0; a > 0")


@pytest.fixture
def p():
    rules = Rules(WALK)
    rules.let("Z[t] = S[t] - t/2")
    return rules


def moment(p, *more, **changes):
    return p.hoeffding("Z[t]", "Z[t-1]", p.step(), *more, **{"noise": "z", "radius": "1"} | changes)


def curved(p, **changes):
    """For y <= 1, exp(y) <= 1 + y + (e - 2) y^2, and e - 2 is 0.718."""
    given = {"noise": "z", "largest": "1", "factor": "3/4", "mean": "3/4"} | changes
    return p.two_moments("S[t]", "S[t-1] + 3/4", p.step(), p.show("E(z^2) <= 1", p.step()), **given)


def drift(p, **changes):
    return p.drift("exp(Z[t])", moment(p), **changes)


def tail(p, level="1/delta", **changes):
    return p.ville(drift(p, **changes), level=level)


def union(p, level="(k + 1)*(k + 2)/delta", total="delta/(k + 1)", line=None, starts="k + 1"):
    epoch = p.epoch("k", starts)
    line = line or "exp(Z[t]) < t*(t + 1)/delta"
    return p.union(epoch, p.show(line, tail(p, level), epoch, keeping="Z"), total=total)


def last(p, line="S__now <= log(1/delta) + t/2", window=(), premise=None, **more):
    below = p.show("Z[t] <= log(1/delta)", premise or tail(p), keeping="Z")
    return p.conclude(Goal(line, window, **{"chance": "delta"} | more), below)


def cited(given="", step=STEP, **more):
    model = Model(start="S[0] = 0", step=step)
    bound = Bound("log(1/delta) + t/2", quantity="S", given=given, **{"event": "uniform"} | more)
    study = Study(experiments=lambda settings: [])
    return Claim(id="walk", says=bound, about=study, proof=Proof(model, tail))


ACCEPTED = {
    "step": (lambda p: p.step("z <= 1"), "z <= 1"),
    "show": (lambda p: p.show("E(S[t]) == S[t-1]", p.step()), "E(S__now) == S__before"),
    "a mean of what is known": (lambda p: p.show("E(t) == t"), "E(t) == t"),
    "lemma": (lambda p: p.lemma(TANGENT, where="x = 1/t; "), "log(1 + (1/t)) <= (1/t)"),
    "hoeffding": (moment, "E(exp(Z__now)) <= exp(Z__before)"),
    "two moments": (curved, "E(exp(S__now)) <= exp(S__before + 3/4)"),
    "induction": (lambda p: p.induction("abs(S[t]) <= t", p.step()), "abs(S__now) <= t"),
    "ville": (tail, "(exp(Z__now)) < (1/delta)"),
    "a cap": (lambda p: tail(p, "e", cap="Z[t] <= 1"), "(exp(Z__now)) < (e)"),
    "union": (union, "exp(Z__now) < t*(t + 1)/delta"),
    "theorem": (lambda p: p.theorem(cited(), delta="1/2"), "S__now <= log(1/(1/2)) + t/2"),
    "conclude": (last, "S__now <= log(1/delta) + t/2"),
}


@pytest.mark.parametrize("rule", ACCEPTED)
def test_a_rule_makes_its_theorem(p, rule):
    apply, line = ACCEPTED[rule]
    assert read(apply(p).lines[0]).tree == read(line).tree


def test_chances_add_up_and_assumptions_are_kept(p):
    both = p.show("Z[t] < 1", tail(p, "2"), tail(p, "e", until="T"), p.assume("t >= 3"))
    assert [risk.chance for risk in both.risks] == ["(1)/(2)", "(1)/(e)"]
    assert both.assumed == ("t <= (T)", "t >= 3")


FALSE_PREMISES = {
    "step": lambda p: p.step("E(z) <= -1/100"),
    "show": lambda p: p.show("S[t] <= S[t-1]", p.step()),
    "show without its premise": lambda p: p.show("z <= 1"),
    "lemma": lambda p: p.lemma(TANGENT, p.step(), where="x = z"),
    "a lemma on integers": lambda p: p.lemma(Lemma("n^2 >= n", "n integer"), where="n = delta"),
    "hoeffding's radius": lambda p: moment(p, radius="0.99"),
    "hoeffding's mean": lambda p: moment(p, mean="-0.01"),
    "hoeffding's price": lambda p: p.hoeffding(
        "S[t]", "S[t-1] + 0.49", p.step(), noise="z", radius="1"
    ),
    "two moments' curve": lambda p: curved(p, factor="0.7"),
    "two moments' mean": lambda p: curved(p, mean="0.7"),
    "induction's start": lambda p: p.induction("S[t] <= t - 1", p.step()),
    "induction's step": lambda p: p.induction("S[t] <= t/2", p.step()),
    "drift's step": lambda p: p.drift("exp(Z[t])", p.step()),
    "drift's start": lambda p: drift(p, start="0.99"),
    "drift's sign": lambda p: p.drift("S[t] + 1", p.step()),
    "ville without a drift": lambda p: p.ville(moment(p), level="2"),
    "ville's level": lambda p: tail(p, "-1"),
    "union's total": lambda p: union(p, total="delta/(2*k + 2)"),
    "a total that turns negative": lambda p: union(p, total="delta/(k + 1) - delta/2"),
    "theorem": lambda p: p.theorem(cited(step=STEP.replace("<= 1", "<= 1/2"))),
    "conclude's formula": lambda p: last(p, "S__now <= log(1/delta) + 0.499*t"),
    "conclude's chance": lambda p: last(p, chance="delta/2"),
    "a strict chance": lambda p: last(p, strict=True),
    "every path": lambda p: last(p, chance="0"),
    "a forged theorem": lambda p: p.show("z <= 0", replace(p.step(), lines=("z <= 0",))),
    "another proof's theorem": lambda p: p.show("z <= 1", Rules(WALK).step()),
}
SEEING_T = {
    "assume": lambda p: p.assume("z <= 0"),
    "lemma": lambda p: p.lemma(MARKOV, p.step(), where="y = 2 + z; a = 2 + z"),
    "hoeffding's radius": lambda p: moment(p, radius="abs(z)"),
    "hoeffding's bound": lambda p: p.hoeffding("z", "z", noise="0", radius="0"),
    "two moments": lambda p: curved(p, largest="t"),
    "induction's end": lambda p: p.induction("S[t] <= t", p.step(), until="t"),
    "induction on a draw": lambda p: p.induction("z <= 1", p.step()),
    "drift's start": lambda p: drift(p, start="t"),
    "drift's end": lambda p: drift(p, until="t + 1"),
    "drift of a draw": lambda p: p.drift("1 + z", p.step()),
    "ville": lambda p: tail(p, "t/delta"),
    "ville through a name": lambda p: (p.let("a = 1 + S[t]^2"), tail(p, "a")),
    "epoch": lambda p: p.epoch("k", "t"),
    "union's total": lambda p: union(p, total="t/(k + 1)"),
    "union's line": lambda p: union(p, line="exp(Z[t]) < (k + 1)*(k + 2)/delta"),
    "theorem": lambda p: p.theorem(cited(), delta="1/(t + 1)"),
    "conclude": lambda p: last(p, window=("z >= 1",)),
}
WRONG_RANGES = {
    "show": lambda p: p.show("log(t) >= 1", p.assume("t >= 2")),
    "lemma": lambda p: p.lemma(TANGENT, where="x = 1 - t"),
    "moment": lambda p: p.drift("exp(Z[t])", moment(p, p.assume("t >= 2"))),
    "two moments": lambda p: curved(p, largest="0.9"),
    "induction": lambda p: p.induction("S[t] <= t", p.step(), p.assume("t <= T")),
    "drift's cap": lambda p: p.drift(
        "exp(Z[t])", moment(p, p.assume("S[t-1] <= 2")), cap="S[t] <= 3"
    ),
    "drift's first step": lambda p: drift(p, first_step=2),
    "ville's cap": lambda p: tail(p, "3", cap="Z[t] <= 1"),
    "ville's cap at the start": lambda p: tail(p, "e", cap="t >= 1"),
    "epochs that miss the first step": lambda p: p.epoch("k", "2^(k + 1)"),
    "epochs that end": lambda p: p.epoch("k", "min(k + 1, 100)"),
    "theorem's conditions": lambda p: p.theorem(cited("delta <= 0.1")),
    "theorem's delta": lambda p: p.theorem(cited(), delta="2*delta"),
    "theorem's event": lambda p: last(p, premise=p.theorem(cited(event="last"))),
    "theorem's first step": lambda p: last(p, premise=p.theorem(cited(first_step=2))),
    "conclude's horizon": lambda p: last(p, premise=tail(p, until="T")),
    "conclude's conditions": lambda p: last(p, given=("delta <= 0.5",)),
}


@pytest.mark.parametrize("case", FALSE_PREMISES)
def test_a_false_premise_is_refused(p, case):
    with pytest.raises(NotProvedError):
        FALSE_PREMISES[case](p)


@pytest.mark.parametrize("case", SEEING_T)
def test_a_parameter_that_sees_the_step_is_refused(p, case):
    with pytest.raises(NotProvedError, match=r"must be (fixed|known|numbers)|may .*depend"):
        SEEING_T[case](p)


@pytest.mark.parametrize("case", WRONG_RANGES)
def test_a_wrong_range_is_refused(p, case):
    with pytest.raises(NotProvedError, match="was not proved"):
        WRONG_RANGES[case](p)


def test_a_likely_event_says_nothing_of_a_mean(p):
    """Were z < 1/2 taken to hold at every outcome, E z^2 <= 1/2 would follow."""
    for use in (lambda x: p.show("E(z) == 0", x, p.step()), lambda x: moment(p, x)):
        with pytest.raises(NotProvedError, match=r"nothing of a mean|hold surely"):
            use(tail(p))
    with pytest.raises(NotProvedError, match="hold surely"):
        p.drift("exp(Z[t])", moment(p), tail(p))


def test_a_kept_name_must_have_a_value(p):
    """As a premise, sqrt(-t)^2 >= 0 would be a contradiction from which anything follows."""
    p.let("root = sqrt(-t)")
    with pytest.raises(NotProvedError):
        p.show("root^2 >= 0", keeping="root")


def test_a_kept_vector_is_no_number():
    p = Rules(Model(step="u, v random vector; X[t] = norm(u)"))
    p.let("a = 2*u; b = 2*v")
    with pytest.raises(NotProvedError):
        p.show("dot(a, b)^2 == norm(a)^2*norm(b)^2", keeping="a, b")


def test_an_epochs_index_cannot_hide_in_a_sum(p):
    epoch = p.epoch("k", "k + 1")
    p.let("C[0] = k; C[t] = C[t-1]")
    with pytest.raises(NotProvedError, match="may not depend"):
        p.union(epoch, p.show("C[t-1] == C[t-1]"), total="0")


@pytest.mark.parametrize("line", ["t <= 1e9", "delta <= 0.99", "T <= 1e9", "c*T <= 1"])
def test_a_model_cannot_narrow_the_claim(line):
    narrow = Model(parameters="c > 0", start="S[0] = 0", step=[STEP, line])
    with pytest.raises(NotProvedError):
        Rules(narrow)
    assert Rules(narrow, given=[line]).step("z <= 1").lines == ("z <= 1",)


def test_the_kernels_hoeffding_constant_is_hoeffdings():
    """Convexity reduces the lemma to two values, here -c and c with the chances 1 - q and q."""
    two_values = f"log(1 - q + q*exp(h)) <= q*h + {kernel.HOEFFDING}"
    assert Lemma(two_values, "0 <= q <= 1; c = h/2").is_proved


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda p: p.show("y <= 1"), "y is not defined"),
        (lambda p: p.show("S[t+1] <= 1"), "t, t-1 or 0"),
        (lambda p: p.show("sum(z, s, 1, t) <= t"), "write a sum as"),
        (lambda p: p.show("S[t]"), "compares nothing"),
        (lambda p: p.let("a > 0"), "no conditions"),
        (lambda p: p.let("n integer"), "no conditions"),
        (lambda p: p.let("S[t] = 0"), "has a meaning already"),
        (lambda p: p.let("delta = 1/2"), "has a meaning already"),
        (lambda p: p.let("C[0] = t; C[t] = C[t-1]"), "fixed for a whole run"),
        (lambda p: p.lemma("x >= 0"), "cites a Lemma"),
        (lambda p: p.lemma(TANGENT, where="y = 1"), "no unknown of the lemma"),
        (lambda p: tail(p, "1) + (t"), "not arithmetic"),
        (lambda p: tail(p, 2), "texts in quotes"),
        (lambda p: Model(step="X[t] = X[t-1] + a"), "list a in the model's parameters"),
        (lambda p: Model(step="z random; delta[t] == z"), "cannot name a part of the state"),
        (lambda p: Model(step="z random; w_[t] == z"), "cannot name a part of the state"),
        (lambda p: Model(step="X[t] = X + 1"), "with and without a subscript"),
        (lambda p: Model(parameters="c = 1/t", step="X[t] = c"), "fixed for a whole run"),
        (lambda p: Model(step="u vector; X[t] = X[t-1]*u"), r"X\[t-1\]\*u' is a vector"),
    ],
)
def test_a_mistake_gets_one_line(p, mistake, message):
    with pytest.raises(InputError, match=message):
        mistake(p)
