"""Lemmas 10.3 and 10.4, and the steps of the three proofs. N is the norm of the gradients."""

from tailaudit import Claim, Lemma, Repair

T, BETAS = "T integer; T >= 1", "0 <= b1 < 1; 0 < b2 < 1; gamma = b1^2/sqrt(b2); gamma < 1"
GRADIENTS = f"{T}; g sequence; abs(g[t]) <= G; N = sqrt(sum(g[t]^2, t, 1, T))"
LATEST = f"{T}; N > 0; abs(g) <= G; g^2 <= N^2 <= g^2 + (T - 1)*G^2"
V = f"""{GRADIENTS}; {BETAS}; abs(g[1]) > 0; v[0] = 0; v[t] = b2*v[t-1] + (1 - b2)*g[t]^2;
    vhat[t] = v[t]/(1 - b2^t)"""
RATIOS = f"""{V}; m[0] = 0; m[t] = b1*m[t-1] + (1 - b1)*g[t];
    r[t] = (m[t]/(1 - b1^t))^2/sqrt(t*vhat[t])"""
DECAY = "0 < lambda < 1; b[t] = b1*lambda^(t - 1)"
# x and y are the iterate less the best point, before and after step T.
UPDATE = f"""{V}; {DECAY}; T >= 2; alpha > 0; a[t] = alpha/sqrt(t); s[t] = sqrt(vhat[t]); m[0] = 0;
    m[t] = b[t]*m[t-1] + (1 - b[t])*g[t]; mhat = m[T]/(1 - b1^T); y = x - a[T]*mhat/s[T]"""
ONE_STEP = """g[T]*x <= b[T]*x^2*s[T-1]/(2*a[T-1]*(1 - b[T]))
    + ((x^2 - y^2)*s[T]/a[T] + b1*a[T-1]*m[T-1]^2/s[T-1] + a[T]*mhat^2/s[T])/(2*(1 - b1))"""
TELESCOPE = "x[1]^2*w[1] + sum(x[t]^2*(w[t] - w[t-1]), t, 2, T) <= D^2*w[T]"
LAST_SUM = """sum(b[t]/(1 - b[t])*sqrt(t), t, 1, T) <= sum(lambda^(t - 1)*t, t, 1, T)/(1 - b1)
    <= 1/((1 - b1)*(1 - lambda)^2)"""
EXCHANGED = "sum(abs(g[t])/sqrt(t*(1 - b2))*sum(t*gamma^j, j, 0, T - t), t, 1, T)"
CLAIMS = []


def state(name, statement, given=(), *rests_on, **more):
    """Adds a claim. A name such as "10.3-root" is a step on which Lemma 10.3 rests."""
    number, _, step = name.partition("-")
    group = f"{'Theorem' if number == '10.5' else 'Lemma'} {number}"
    place = f"{group}, {step.replace('-', ' ')}" if step else group
    more |= {"place": place, "name": place, "group": group}
    rests_on = [*rests_on, *(c.id for c in CLAIMS if c.group == group and not step)]
    CLAIMS.append(Claim(f"adam-{name}", says=Lemma(statement, given), rests_on=rests_on, **more))


state("10.3-base-case", "sqrt(g^2) <= 2*G*abs(g)", "abs(g) <= G")
state("10.3-root", "sqrt(N^2 - g^2) <= N - g^2/(2*N) <= N - g^2/(2*sqrt(T*G^2))", LATEST)
state("10.3-induction", "2*G*sqrt(N^2 - g^2) + sqrt(g^2/T) <= 2*G*N", LATEST)
SUM = "sum(sqrt(g[t]^2/t), t, 1, T)"
LOG = Repair(says=Lemma(f"{SUM} <= sqrt(1 + log(T))*N", GRADIENTS))
state("10.3", f"{SUM} <= 2*G*N", GRADIENTS, repair=LOG)
state("10.3-large-G", f"{SUM} <= 2*G*N", f"{GRADIENTS}; G >= 1")  # A variant, and no step.

state("10.4-bias", "sqrt(1 - b2^T)/(1 - b1^T)^2 <= 1/(1 - b1)^2", f"{T}; {BETAS}")
state("10.4-square", "sum(a[k], k, 1, T)^2 <= T*sum(a[k]^2, k, 1, T)", f"{T}; a sequence")
state("10.4-last-term", "r[T] <= sqrt(T/(1 - b2))*sum(gamma^(T - k)*abs(g[k]), k, 1, T)", RATIOS)
state("10.4-all-terms", f"sum(r[t], t, 1, T) <= {EXCHANGED}", RATIOS)
state("10.4-series", "sum(t*gamma^t, t, 1, T) < 1/(1 - gamma)^2", f"{T}; 0 <= gamma < 1")
state("10.4-series-as-used", "sum(T*gamma^j, j, 1, T) <= 1/(1 - gamma)^2", f"{T}; 0 <= gamma < 1")
state("10.4-end", "sum(r[t], t, 1, T) <= 2*G*N/((1 - gamma)^2*sqrt(1 - b2))", RATIOS, "adam-10.3")
state("10.4", "sum(r[t], t, 1, T) <= 2*N/((1 - gamma)*sqrt(1 - b2))", RATIOS)

state("10.5-Young", "a*b <= a^2/2 + b^2/2")
state("10.5-vhat-by-norm", "sqrt(vhat[T]) <= N", V)
state("10.5-one-step", ONE_STEP, UPDATE, "adam-10.5-Young")
state("10.5-telescope", TELESCOPE, f"{V}; x sequence; abs(x[t]) <= D; w[t] = sqrt(t*vhat[t])")
PLAIN = Repair(says=Lemma("sqrt(vhat[T]) <= G", V))
state("10.5-vhat-by-G", "sqrt(vhat[T]) <= G*sqrt(1 - b2)", V, repair=PLAIN)
state("10.5-last-sum", LAST_SUM, f"{T}; 0 <= b1 < 1; {DECAY}")
