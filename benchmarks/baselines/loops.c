/* The three benchmark loops as fast as we can make them: LANES runs in each vector, every size and
 * constant known to the compiler, the state in registers or on the stack, and fused multiply-adds.
 * c_loops.py writes work.h, and compiles this once for each LANES and GROUPS that it tries.
 *
 * Each function takes streams[4][runs] and fills in each run's last and largest X_t.
 */
#ifdef __AVX2__
#include <immintrin.h>
#endif
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "work.h"

typedef double real __attribute__((vector_size(8 * LANES)));
typedef uint64_t word __attribute__((vector_size(8 * LANES)));
typedef int64_t mask __attribute__((vector_size(8 * LANES)));

#define INLINE static inline __attribute__((always_inline))
#define FOR(i, count) _Pragma("GCC unroll 16") for (int i = 0; i < (count); i++)
/* GCC splits wider vectors badly, so several registers' worth of runs are an array of them. */
#define EACH FOR(g, GROUPS)
#define ALL(value) ((double)(value) - (real){0})

#if LANES == 4 && defined __AVX2__
INLINE real root(real a) { return _mm256_sqrt_pd(a); }
INLINE real larger(real a, real b) { return _mm256_max_pd(a, b); }
INLINE real where(mask m, real a, real b) { return _mm256_blendv_pd(b, a, (real)m); }
INLINE int any(mask m) { return _mm256_movemask_pd((real)m); }
#else
INLINE real root(real a) { FOR(i, LANES) a[i] = sqrt(a[i]); return a; }
INLINE real where(mask m, real a, real b) { m = m < 0; return (real)(m & (mask)a | ~m & (mask)b); }
INLINE real larger(real a, real b) { return where(a > b, a, b); }
INLINE int any(mask m) { int64_t found = 0; FOR(i, LANES) found |= m[i]; return found != 0; }
#endif

/* -size where bit j of the word, from the top, is set. */
INLINE real with_sign(double size, word bits, int j) {
    return (real)((word)ALL(size) ^ ((bits << j) & (1ULL << 63)));
}

/* xoshiro256++ */
INLINE word draw(word s[4]) {
    word sum = s[0] + s[3], result = ((sum << 23) | (sum >> 41)) + s[0], shifted = s[1] << 17;
    s[2] ^= s[0], s[3] ^= s[1], s[1] ^= s[2], s[0] ^= s[3], s[2] ^= shifted;
    s[3] = (s[3] << 45) | (s[3] >> 19);
    return result;
}

#define START \
    word s[GROUPS][4]; \
    real X[GROUPS], peak[GROUPS]; \
    EACH { \
        FOR(i, 4) memcpy(&s[g][i], streams + i * runs + first + g * LANES, sizeof(word)); \
        X[g] = peak[g] = ALL(0); \
    }
#define FINISH \
    EACH memcpy(lasts + first + g * LANES, &X[g], sizeof(real)); \
    EACH memcpy(peaks + first + g * LANES, &peak[g], sizeof(real));

/* On S = t w, which moves by +-noise. `scales` holds 1/t^2, and one word serves several steps. */
INLINE void sgd_steps(word s[GROUPS][4], real S[GROUPS][SGD_D], real *X, real *peak,
                      const double *scales, long count, int project) {
    word bits[GROUPS] = {0};
    for (long t = 0; t < count; t++) {
        if (t % (64 / SGD_D) == 0) EACH bits[g] = draw(s[g]);
        EACH {
            FOR(j, SGD_D) S[g][j] += where((mask)(bits[g] << j), ALL(SGD_NOISE), ALL(-SGD_NOISE));
            bits[g] <<= SGD_D;
            real halves[2] = {S[g][0] * S[g][0], S[g][1] * S[g][1]};
            FOR(j, SGD_D - 2) halves[j % 2] += S[g][j + 2] * S[g][j + 2];
            X[g] = (halves[0] + halves[1]) * scales[t];
            mask outside = X[g] > SGD_RADIUS * SGD_RADIUS;
            if (project && any(outside)) {
                real scale = where(outside, SGD_RADIUS / root(X[g]), ALL(1));
                FOR(j, SGD_D) S[g][j] *= scale;
                X[g] *= scale * scale;
            }
            peak[g] = larger(peak[g], X[g]);
        }
    }
}

void sgd(const uint64_t *streams, long runs, long horizon, double *lasts, double *peaks,
         const double *scales) {
    for (long first = 0; first < runs; first += GROUPS * LANES) {
        START
        real S[GROUPS][SGD_D] = {0};
        for (long t = 0; t < horizon; t += 256) {
            long count = horizon - t < 256 ? horizon - t : 256;
            /* The projection is left out where these steps cannot reach the edge. */
            double room = SGD_RADIUS - count * SGD_NOISE * sqrt(SGD_D) / (t + 1);
            int near = room < 0;
            EACH near |= any(X[g] > room * room);
            if (near) sgd_steps(s, S, X, peak, scales + t, count, 1);
            else sgd_steps(s, S, X, peak, scales + t, count, 0);
        }
        FINISH
    }
}

void oja(const uint64_t *streams, long runs, long horizon, double *lasts, double *peaks,
         const double *etas) {
    enum { K = OJA_K, M = OJA_N - OJA_K };
    for (long first = 0; first < runs; first += GROUPS * LANES) {
        START
        real Y[GROUPS][M][K], x[GROUPS][OJA_N], u[GROUPS][K];
        EACH FOR(i, M) FOR(c, K) Y[g][i][c] = ALL(OJA_START[i * K + c]);
        for (long t = 0; t < horizon; t++) {
            EACH {
                word bits = draw(s[g]);
                FOR(j, OJA_N) x[g][j] = with_sign(OJA_SIZES[j], bits, j);
                FOR(c, K) u[g][c] = x[g][c];
                FOR(i, M) FOR(c, K) u[g][c] += Y[g][i][c] * x[g][K + i];
                real a = {0};
                FOR(c, K) a += u[g][c] * x[g][c];
                real rate = etas[t] / (1 + etas[t] * a);
                FOR(c, K) u[g][c] *= rate;
            }
            EACH {
                real squares[K] = {0};
                FOR(i, M) {
                    real residual = x[g][K + i];
                    FOR(c, K) residual -= Y[g][i][c] * x[g][c];
                    FOR(c, K) Y[g][i][c] += residual * u[g][c];
                    FOR(c, K) squares[c] += Y[g][i][c] * Y[g][i][c];
                }
                X[g] = squares[0];
                FOR(c, K - 1) X[g] += squares[c + 1];
                peak[g] = larger(peak[g], X[g]);
            }
        }
        FINISH
    }
}

#define LOWER(matrix, i, j) matrix[g][(i) > (j) ? (i) : (j)][(i) > (j) ? (j) : (i)]

void bandit(const uint64_t *streams, long runs, long horizon, double *lasts, double *peaks,
            double *regrets) {
    enum { K = BANDIT_K, D = BANDIT_D };
    for (long first = 0; first < runs; first += GROUPS * LANES) {
        START
        real V[GROUPS][D][D] = {0}, inverse[GROUPS][D][D] = {0}, error[GROUPS][D];
        real estimate[GROUPS][K] = {0}, width[GROUPS][K], regret[GROUPS] = {0};
        real p[GROUPS][D] = {0}, gain[GROUPS] = {0}, shrink[GROUPS] = {0};
        EACH FOR(i, D) V[g][i][i] = inverse[g][i][i] = ALL(1), error[g][i] = ALL(-BANDIT_THETA[i]);
        EACH FOR(arm, K) width[g][arm] = ALL(BANDIT_BETA); /* unit arms, and lambda = eta = 1 */
        for (long t = 0; t < horizon; t++) {
            real chosen[GROUPS];
            EACH {
                real leading = ALL(-INFINITY);
                chosen[g] = ALL(0);
                FOR(arm, K) {
                    real along = BANDIT_ARMS[arm * D] * p[g][0];
                    FOR(j, D - 1) along += BANDIT_ARMS[arm * D + j + 1] * p[g][j + 1];
                    estimate[g][arm] += gain[g] * along;
                    width[g][arm] -= shrink[g] * along * along;
                    real index = estimate[g][arm] + root(width[g][arm]);
                    mask ahead = index * (1 - 1e-12) > leading;
                    leading = where(ahead, index, leading);
                    chosen[g] = where(ahead, (real)((word){0} + arm), chosen[g]);
                }
            }
            EACH {
                real x[D], gap, along = ALL(1), surprise = with_sign(BANDIT_NOISE, draw(s[g]), 0);
                FOR(lane, LANES) {
                    uint64_t arm = ((word)chosen[g])[lane];
                    FOR(j, D) x[j][lane] = BANDIT_ARMS[arm * D + j];
                    gap[lane] = BANDIT_GAPS[arm];
                }
                regret[g] += gap;
                FOR(i, D) {
                    p[g][i] = LOWER(inverse, i, 0) * x[0];
                    FOR(j, D - 1) p[g][i] += LOWER(inverse, i, j + 1) * x[j + 1];
                    along += p[g][i] * x[i];
                    surprise -= error[g][i] * x[i];
                }
                real factor = 1 / along;
                gain[g] = surprise, shrink[g] = BANDIT_BETA * factor, X[g] = ALL(0);
                FOR(i, D) {
                    error[g][i] += surprise * p[g][i];
                    FOR(j, i + 1) inverse[g][i][j] -= factor * p[g][i] * p[g][j];
                    FOR(j, i + 1) V[g][i][j] += x[i] * x[j];
                    real row = 0.5 * V[g][i][i] * error[g][i];
                    FOR(j, i) row += V[g][i][j] * error[g][j];
                    X[g] += row * error[g][i];
                }
                X[g] *= 2;
                peak[g] = larger(peak[g], X[g]);
            }
        }
        FINISH
        EACH memcpy(regrets + first + g * LANES, &regret[g], sizeof(real));
    }
}
