import numpy as np
import pytest

from fanlight.gallery.matchers import BARE, Default
from fanlight.gallery.thresholds import Tail, Threshold
from training.calibrate import fit_tail

TAIL = Tail.of(Default(), BARE)


def threshold(rate=0.001, people=500, sample=None):
    return Threshold.of(TAIL, rate, people, 0.9, sample)


def test_the_bar_rises_with_the_gallery_and_with_caution():
    assert (
        threshold(people=1).score
        == threshold(people=50).score
        < threshold(people=500).score
        < threshold(people=10_000).score
    )
    assert threshold(rate=0.01).score < threshold().score < threshold(rate=0.0001).score


def test_a_name_needs_a_lead_over_the_runner_up():
    assert threshold().is_met([0.8])
    assert threshold().is_met([0.8, 0.6])
    assert not threshold().is_met([0.8, 0.79])
    assert not threshold().is_met([0.3])
    assert not threshold().is_met([])


def test_a_face_that_resembles_many_needs_more():
    scores = np.random.default_rng(0).normal(0, 0.065, 500)
    assert threshold(sample=scores).score == pytest.approx(threshold().score, abs=0.03)
    assert threshold(sample=scores * 1.5).score > threshold().score + 0.04
    assert threshold(sample=scores[:20] + 0.1).score > threshold().score + 0.04, "in a small gallery too"
    assert threshold(sample=scores[:5] + 0.1) == threshold(), "too few to tell"


def test_a_face_that_shows_little_needs_more():
    assert Threshold.of(TAIL, 0.001, 500, certainty=0.3).score > threshold().score + 0.05


@pytest.mark.parametrize("people", [1, 400, 3000])
def test_a_fitted_tail_keeps_to_the_rate_that_was_asked_for(people):
    rng = np.random.default_rng(0)

    def strangers(*shape):
        return rng.logistic(0, 0.03, shape).astype(np.float32)

    tail = fit_tail(strangers(2000, 2000), np.ones(2000))
    named = np.mean(
        [Threshold.of(tail, 0.02, people, 1, row[:1000]).is_met(-np.sort(-row)[:2]) for row in strangers(4000, people)]
    )
    assert (0.003 if people > 1 else 0) <= named < 0.025
