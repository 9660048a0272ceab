import datetime

import numpy as np
import pytest

from crowds import made_up
from fanlight.gallery import clusters, consent, erasure, indexing
from fanlight.gallery.index import Block, Index
from fanlight.gallery.loading import LoadedModel
from fanlight.store import faces, templates
from fanlight.store.database import Store

MODEL = "made-up:1"


def units(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


def crowd(count, seed):
    """Vectors round twelve centres."""
    rng = np.random.default_rng(seed)
    return units(
        np.random.default_rng(0).normal(size=(12, 48))[rng.integers(12, size=count)] + rng.normal(size=(count, 48))
    )


def enrol(store, vectors, prefix):
    since = templates.last_id(store)
    with store.writing():
        added = {}
        for number, vector in enumerate(vectors):
            person = consent.add(store, consent.NewPerson(f"{prefix}{number}", "form"))
            added[faces.add(store, faces.StoredFace(person.id, "", 1, b""))] = [vector]
        indexing.add(store, [MODEL], added)
    indexing.rebalance(store, MODEL, since)


def load(store):
    return LoadedModel(MODEL).refreshed(store, datetime.date.today()).index


def sizes(store):
    return np.array([len(block.owners) for block in load(store).blocks])


def centres_in(store):
    return np.array([block.centre for block in load(store).blocks])


def homes(store):
    return dict(store.db.rows("select id, cluster from templates"))


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path) as store:
        enrol(store, crowd(800, 1), "a")
        yield store


def test_a_large_enrolment_is_split_into_clusters_with_true_centres(store):
    blocks = load(store).blocks
    assert (sizes(store).sum(), sizes(store).max() <= 2 * clusters.SIZE) == (800, True)
    assert centres_in(store) == pytest.approx(units(np.array([each.vectors.sum(0) for each in blocks])), abs=1e-5)
    assert np.median([each.quality for each in blocks]) > 0.2


def test_enrolment_and_erasure_move_nobody_else(store):
    before, centres = homes(store), centres_in(store)
    enrol(store, crowd(1, 2), "b")
    assert before.items() < homes(store).items()
    assert (centres_in(store) != centres).any(1).sum() == 1
    erasure.erase(store, ["b0"])
    assert homes(store) == before
    assert centres_in(store) == pytest.approx(centres, abs=1e-6)


def test_a_cluster_that_outgrows_its_size_is_split(store):
    enrol(store, units(crowd(1, 3) + np.random.default_rng(3).normal(0, 0.1, (300, 48))), "b")
    assert sizes(store).max() <= 2 * clusters.SIZE
    assert sizes(store).sum() == store.db.value("select sum(size) from clusters") == 1100


def test_the_last_erasure_leaves_no_cluster(tmp_path):
    with Store(tmp_path) as store:
        enrol(store, crowd(2, 1), "a")
        erasure.erase(store, ["a0", "a1"])
        assert store.db.count("clusters") == 0
        assert load(store).candidates(crowd(1, 1)[0], "doubting", 0.5) == []


AXES = np.eye(8, dtype=np.float32)


def searched(way, probe, qualities=(0.5, 0.5, 0.5, 0.5)):
    """The clusters that a search opens. Cluster n lies round axis n, and its one member leans to axis n + 4."""
    members = units(AXES[:4] + 2 * AXES[4:])
    index = Index([Block(members[[at]], ["abcd"[at]], AXES[at], qualities[at]) for at in range(4)], first_look=0)
    return np.flatnonzero(np.isfinite(index.scores(units(np.array(probe)), way, 0.7))).tolist()


def test_the_three_ways_to_search():
    at_home, next_door, stranger = [4, 3, 2, 1, 9, 0, 0, 0], [4, 3, 2, 1, 0, 9, 0, 0], [4, 3, 2, 1, 0, 0, 0, 0]
    assert searched("exhaustive", at_home) == [0, 1, 2, 3]
    assert searched("trusting", at_home) == searched("trusting", next_door) == [0]
    assert searched("doubting", at_home) == [0]
    assert searched("doubting", next_door) == [0, 1], "a weak match widens the search"
    assert searched("doubting", at_home, qualities=(0.1, 0.5, 0.5, 0.5)) == [0, 1], "and so does a weak cluster"
    assert searched("doubting", stranger) == [0, 1, 2, 3]


def test_a_doubting_search_that_stops_early_still_finds_the_person_s_best_template():
    vectors = units(np.array([AXES[0] + AXES[4], AXES[1] + 9 * AXES[4]]))
    index = Index([Block(vectors[[at]], ["a"], AXES[at], 1) for at in range(2)], first_look=0)
    probe = units(0.1 * AXES[0] + AXES[4])
    assert index.candidates(probe, "doubting", 0.7) == index.candidates(probe, "exhaustive", 0.7)
    assert index.candidates(probe, "trusting", 0.7)[0].score < 0.8


def test_sketches_spare_most_comparisons_and_lose_no_weak_match():
    rng = np.random.default_rng(0)
    vectors, strangers = made_up(20_000, rng), made_up(300, rng)
    blocks = [
        Block(vectors[rows], [str(row) for row in rows], units(vectors[rows].sum(0)), rng.random())
        for rows in np.arange(len(vectors)).reshape(-1, 100)
    ]
    index, cosine = Index(blocks, sketched=True), 0.36
    for row, stranger in enumerate(strangers):
        aside = units(stranger - stranger @ vectors[row * 60] * vectors[row * 60])
        probe = units(cosine * vectors[row * 60] + np.sqrt(1 - cosine**2) * aside)
        assert index.candidates(probe, "doubting", 0.5)[0] == (str(row * 60), pytest.approx(cosine, abs=1e-5))
    assert np.isfinite(index.scores(strangers[0], "doubting", 0.5)).mean() < 0.12
    assert np.isfinite(index.scores(strangers[0], "exhaustive", 0.5)).all()
