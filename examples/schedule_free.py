"""The algebra behind Schedule-Free learning: Theorems 2 and 4 and Corollaries 1 and 2.

The language has no functions. So Fx and gx stand for a convex F's value and gradient at x, and the
tangents that convexity gives are among its conditions. W is the sum of the earlier weights, and u
the earlier average.
"""

from tailaudit import Claim, Lemma, Paper, Repair, Study

PAPER = Paper(
    title="The Road Less Scheduled",
    authors="Defazio et al.",
    version="text conversions of arXiv 2405.15682, appendices A, B and D",
)
AVERAGE = """u, z vector; W >= 0; w > 0; 0 <= beta <= 1; x = (W*u + w*z)/(W + w);
    y = beta*x + (1 - beta)*z"""
CONVEX = f"""{AVERAGE}; best, gx, gy vector; Fu >= Fx + dot(gx, u - x); Fy >= Fx + dot(gx, y - x);
    Fx >= Fy + dot(gy, x - y); Fu >= Fy + dot(gy, u - y); Fbest >= Fy + dot(gy, best - y)"""
NEXT = f"""{AVERAGE}; Delta vector; w2 > 0; 0 <= beta2 <= 1; m = w2*(z + Delta - x)/(W + w + w2);
    move = beta2*(x + m) + (1 - beta2)*(z + Delta) - y"""
SCHEDULE = """t, T integer; 1 <= t < T; w sequence; w[s] > 0; W[s] = sum(w[i], i, 1, s);
    alpha[s] = 1 - W[s]/W[T]"""
# On a quadratic, which is enough to refute: d is the difference of two points.
SMOOTH = "d vector; 0 < h <= L; B = h*norm(d)^2/2"
THREE = "-norm(a + b + c)^2 <= -(1 - 2/lambda)*norm(a)^2 + (2*lambda - 1)*(norm(b)^2 + norm(c)^2)"
SMALL = "alpha <= t/(10*t*(t + 1)/2)"  # The weights are 1, 2, ..., t.

STUDY = Study(
    claims={
        "average": Lemma("W*(x - u) == w*(z - x)", AVERAGE),
        "descent": Lemma("(W + w)*Fx - W*Fu - w*Fbest <= w*dot(gy, z - best)", CONVEX),
        "momentum": [
            Lemma("m == w2*W/(w*(W + w + w2))*(x - u) + w2/(W + w + w2)*Delta", NEXT),
            Lemma("move == (beta + (beta - beta2)*(W + w)/w2)*m + (1 - beta)*Delta", NEXT),
        ],
        "decay": Lemma("1 - alpha[t] + (alpha[t+1] - alpha[t])*W[t]/w[t+1] == 0", SCHEDULE),
        "smoothness": Claim(
            place="Proof of Corollary 1 (first line)",
            says=Lemma("B >= 2*L*norm(h*d)^2", SMOOTH),
            repair=Repair(
                says=Lemma("B >= norm(h*d)^2/(2*L)", SMOOTH),
                impact="misprint",
                why="The factor is upside down. The next display has it right.",
            ),
        ),
        "three-vectors": Claim(
            place="Proof of Corollary 1 (Young's inequality)",
            says=Lemma(THREE, "a, b, c vector; lambda > 0"),
            repair=Repair(given="lambda >= 1", impact="corner", why="Only lambda = 3 is used."),
        ),
        "weights": Lemma(
            "w*(2 - alpha)/alpha - 5*W >= 5*(W + w)", "W >= 0; w > 0; 0 < alpha <= w/(10*(W + w))"
        ),
        "small-alpha": Claim(
            place="Proof of Corollary 2, its use of Corollary 1",
            says=Lemma(SMALL, "t integer; t >= 2; 0 < alpha <= 1/(5*(t - 1))"),
            repair=Repair(
                says=Lemma(SMALL, "t integer; t >= 1; 0 < alpha <= 1/(5*(t + 1))"),
                impact="misprint",
                why="Corollary 1 needs t + 1 where Corollary 2 assumes t - 1.",
            ),
        ),
        "square-root": Lemma("A*sqrt(C) - B*C <= A^2/(4*B)", "B > 0; C >= 0"),
    }
)
