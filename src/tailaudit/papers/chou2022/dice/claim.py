"""The dice puzzle. The tempting answer 3 belongs to a die that cannot show an even face."""

from fractions import Fraction

from tailaudit import Claim, Experiment, Reading, Settings
from tailaudit.checks import Check, Context, Evidence, Exact, Measurement

from .dynamic import READINGS, Dice
from .geometric import mean_limits

PRINTED = {"plain": Fraction(6), "loaded": Fraction(3), "restarted": Fraction(3, 2)}
_BACKGROUND = {
    "The puzzle": "Roll a fair die until it shows a 1. How many rolls does that take on average, "
    "given that every roll was odd? Most people say 3, as if the die had only three faces.",
    "The working": "The first 1 comes at roll $n$, after nothing but 3s and 5s, with probability "
    "$(1/3)^{n-1}/6$. These probabilities sum to 1/4. So given the condition, roll $n$ is the last "
    "with probability $(2/3) (1/3)^{n-1}$, a geometric law with mean 3/2. The condition favours "
    "short games, because a long one has more chances to show an even face.",
    "Why it matters": "A convergence proof is tempted to condition on the event that the iterates "
    "stay in a good region. As with the die, that changes the law of every step, and the noise is "
    "no longer a martingale. The paper's method is to stop the process when it leaves the region, "
    "which keeps the martingale, and afterwards to pull the stopping time out again.",
}


def dice_experiment(settings: Settings) -> Experiment:
    runs = settings.pick(quick=4096, default=16_384, full=131_072)
    return Experiment("dice", Dice, Dice().horizon, runs, step_cost=100)


def _solve_the_chain() -> dict[str, bool]:
    return {
        f"{READINGS[reading]}: the expected number of rolls is {value}": (
            Dice().expected_rolls(reading) == value
        )
        for reading, value in PRINTED.items()
    }


class Played(Check):
    """A cross-check: the simulated game's confidence limits must hold the exact mean."""

    name = "played"

    def experiments(self, settings: Settings) -> list[Experiment]:
        return [dice_experiment(settings)]

    def run(self, context: Context) -> list[Evidence]:
        runs = dice_experiment(context.settings).read_runs(context.settings)
        evidence: list[Evidence] = []
        for reading, words in READINGS.items():
            rolls, exact = runs.values[reading][:, -1], Dice().expected_rolls(reading)
            lower, upper = mean_limits(rolls)
            stay, _ = Dice().chain(reading)
            evidence.append(
                Measurement(
                    check=self.name,
                    description=words,
                    values={
                        "exact": str(exact),
                        "mean": float(rolls.mean()),
                        "lower": lower,
                        "upper": upper,
                        "runs": len(rolls),
                        "chance of another roll": float(stay),
                        "shares": [float((rolls == count).mean()) for count in range(1, 11)],
                    },
                    consistent=lower <= exact <= upper,
                )
            )
        return evidence


CLAIMS = [
    Claim(
        id="dice",
        group="Headline",
        kind="statement",
        place="Section 1.1, appendix B",
        name="Dice puzzle",
        background=_BACKGROUND,
        symbols={"$tau$": "the first roll that shows a 1", "$xi$": "the first roll that is even"},
        title="Given only odd faces, a 1 takes 3/2 rolls on average, not 3",
        printed=Reading(
            "A 1 takes 6 rolls on average; 3 if the die never shows an even face; and 3/2 given "
            "that no even face came before the 1.",
            [
                Exact(
                    "chain",
                    "The Markov chain, solved in rational arithmetic, gives all three values",
                    _solve_the_chain,
                ),
                Played(),
            ],
            r"\mathbb{E}[\tau] = 6,\quad \mathbb{E}[\tau \mid \tau < \xi] = \frac{3}{2}",
        ),
    )
]
