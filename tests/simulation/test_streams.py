import numpy as np
import pytest
from scipy import stats

from tailaudit.simulation.compiled import kernel
from tailaudit.simulation.draws import draw_word
from tailaudit.simulation.lane_arrays import group, load, store
from tailaudit.simulation.lanes import WIDTH
from tailaudit.simulation.streams import Streams, seed_sequence

# The first outputs of Blackman and Vigna's reference xoshiro256++ from the state (1, 2, 3, 4).
REFERENCE = [41943041, 58720359, 3588806011781223, 3591011842654386, 9228616714210784205]


def reference_state():
    return np.array([[1], [2], [3], [4]], dtype=np.uint64)


def test_numpy_generator_matches_the_reference():
    streams = Streams(reference_state())
    assert [int(streams.words()[0]) for _ in REFERENCE] == REFERENCE


@kernel
def draw_words(streams, words):
    runs = group(0, 1, WIDTH)
    stream = load(streams, runs, 4)
    store(words, runs, draw_word(stream))
    store(streams, runs, stream)


def test_compiled_generator_matches_the_reference():
    state, word, drawn = reference_state(), np.empty(1, np.uint64), []
    for _ in REFERENCE:
        draw_words(state, word)
        drawn.append(int(word[0]))
    assert drawn == REFERENCE


def test_a_stream_depends_on_seed_name_and_index_alone():
    whole = Streams.for_runs(3, "a", 0, 200).state
    assert np.array_equal(Streams.for_runs(3, "a", 61, 131).state, whole[:, 61:131])
    others = [Streams.for_runs(4, "a", 0, 200).state, Streams.for_runs(3, "b", 0, 200).state]
    assert len(np.unique([whole, *others])) == 3 * whole.size


@pytest.mark.parametrize(("draw", "law"), [("uniform", "uniform"), ("normal", "norm")])
def test_draws_follow_their_law(draw, law):
    sample = getattr(Streams.for_runs(0, "law", 0, 50_000), draw)()
    assert stats.kstest(sample, law).pvalue > 1e-4


def test_signs_are_fair_and_uncorrelated():
    runs = 20_000
    signs = np.vstack([np.ones(runs), Streams.for_runs(0, "signs", 0, runs).signs(70)])
    assert np.abs(signs @ signs.T / runs - np.eye(71)).max() < 5.5 / np.sqrt(runs)


def test_the_seeds_are_those_that_numpy_generates():
    expected = [seed_sequence(7, "a", block).generate_state(256, np.uint64) for block in (1, 2)]
    found = Streams.for_runs(7, "a", 64, 192).state.T
    assert np.array_equal(found.ravel(), np.concatenate(expected))
