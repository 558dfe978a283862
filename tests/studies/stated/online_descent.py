"""Online gradient descent's regret on [-1, 1], against slopes that often oppose the player."""

from dataclasses import dataclass

from tailaudit import Bound, CompiledDynamic, Family, Study


@dataclass
class Game(CompiledDynamic):
    spite: float

    def start(self):
        return {"x": 0, "loss": 0, "slopes": 0, "X": 0}

    def step(self, state, draw, t):
        is_opposed, slope = draw.uniform() < self.spite, draw.sign()
        slope = (1.0 if state.x > 0 else -1.0) if is_opposed else slope
        state.loss += slope * state.x
        state.slopes += slope
        state.X = state.loss + abs(state.slopes)
        state.x = min(1.0, max(-1.0, state.x - 2 * slope / t**0.5))


CLAIMS = {
    "true": Bound("3*sqrt(t)", event="always"),
    "false": Bound("3*log(1 + t)", event="always"),
}
STUDY = Study(dynamic=Family(Game, spite=(0, 1)), horizon=200, sure="2*t", claims=CLAIMS)
