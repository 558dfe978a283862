"""The named bandit instances. docs/chou2022.md says what each is for."""

from collections.abc import Callable

import numpy as np

from tailaudit.numerics import portable

from .dynamic import BanditInstance

# Normal draws of the stream "bandit sphere arms", scaled to unit length. They are written out
# because a draw's last bit depends on the processor, and a bandit turns that into other runs.
_SPHERE = [
    [-0.3334298764933206, -0.4021281796223055, 0.31464954288231656, -0.792535872865859],
    [-0.48331924670202464, -0.36200009258054466, -0.20314270940488108, 0.770773298937313],
    [0.06044037565560938, -0.07258251651721861, -0.5695705808964119, 0.8164974541686951],
    [0.7526410087877363, -0.0167218271355953, -0.14803591282010167, -0.6413557989943998],
    [-0.8504220595686072, 0.23448891272061723, 0.1354743567353759, 0.4510476350423836],
    [0.9322236562536956, 0.3271796438713762, -0.12046962087532852, -0.0969515642129892],
    [-0.7274194172747855, 0.06794171887698044, 0.6680965395260976, 0.1410387467361578],
    [-0.5680904988959763, -0.6972845786313264, -0.43003352193029265, -0.07834903626262954],
    [0.3106515475553886, -0.6503968999561109, -0.6014899555050335, -0.34451316659233144],
    [0.1986850168510498, 0.34325114387122957, -0.08996669088269783, -0.913569324595352],
    [0.8993617042705823, 0.3389674231192091, -0.2754283259482919, -0.019719234791393755],
    [0.07238362713208044, 0.510556784418582, -0.6593377126963635, 0.5471436383836417],
    [-0.41064016582294893, -0.6461941691644155, 0.4078000579985768, 0.497500615725417],
    [-0.7487170473085886, -0.23672011990640662, -0.618734992917554, -0.023523954606306186],
    [0.3958686901157391, -0.20751183548832144, 0.02687917346792526, 0.8941500591914078],
    [-0.4712707705385701, -0.18643713205070808, 0.8036658886845487, 0.3118752891679042],
]


def _circle(count: int, changing: bool) -> BanditInstance:
    angles = 2 * np.pi * np.arange(count) / count
    arms = np.column_stack([portable.nearest("cos", angles), portable.nearest("sin", angles)])
    return BanditInstance(arms, np.array([1.0, 0.0]), changing=changing)


INSTANCES: dict[str, Callable[[], BanditInstance]] = {
    # The worse arm comes first and so wins ties; otherwise the regret would surely be 0.
    "line": lambda: BanditInstance(np.array([[-1.0], [1.0]]), np.array([1.0])),
    "circle": lambda: _circle(12, changing=False),
    "shifting": lambda: _circle(6, changing=True),
    "sphere": lambda: BanditInstance(np.array(_SPHERE), np.eye(4)[0]),
    # The search's winners for Theorems E.2 and E.3, at T = 2,000. Optimism shuns a short best arm.
    "decoy": lambda: BanditInstance(
        np.array([[0.0013, 0.0027], [-1, 0], [0, -1]]), np.array([2.34, 5.03]), noise=0.88
    ),
    "blind": lambda: BanditInstance(
        np.array([[0.0046, 0.0174], [-1, 0]]), np.array([1.49, 5.65]), noise=0.97, changing=True
    ),
}
