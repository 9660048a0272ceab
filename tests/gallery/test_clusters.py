import datetime

import numpy as np
import pytest

from fanlight.gallery import clusters, consent, erasure, indexing
from fanlight.gallery.index import Index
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
    return indexing.load_index(store, MODEL, datetime.date.today())


def homes(store):
    return dict(store.db.rows("select id, cluster from templates"))


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path) as store:
        enrol(store, crowd(800, 1), "a")
        yield store


def test_a_large_enrolment_is_split_into_clusters_with_true_centres(store):
    index = load(store)
    assert (index.sizes.sum(), index.sizes.max() <= 2 * clusters.SIZE) == (800, True)
    members = np.split(index.vectors, np.cumsum(index.sizes)[:-1])
    assert index.centres == pytest.approx(units(np.array([each.sum(0) for each in members])), abs=1e-5)
    assert np.median(index.qualities) > 0.2


def test_enrolment_and_erasure_move_nobody_else(store):
    before, centres = homes(store), load(store).centres
    enrol(store, crowd(1, 2), "b")
    assert before.items() < homes(store).items()
    assert (load(store).centres != centres).any(1).sum() == 1
    erasure.erase(store, ["b0"])
    assert homes(store) == before
    assert load(store).centres == pytest.approx(centres, abs=1e-6)


def test_a_cluster_that_outgrows_its_size_is_split(store):
    enrol(store, units(crowd(1, 3) + np.random.default_rng(3).normal(0, 0.1, (300, 48))), "b")
    assert load(store).sizes.max() <= 2 * clusters.SIZE
    assert load(store).sizes.sum() == store.db.value("select sum(size) from clusters") == 1100


def test_the_last_erasure_leaves_no_cluster(tmp_path):
    with Store(tmp_path) as store:
        enrol(store, crowd(2, 1), "a")
        erasure.erase(store, ["a0", "a1"])
        assert store.db.count("clusters") == 0
        assert load(store).candidates(crowd(1, 1)[0], "doubting", 0.5) == []


AXES = np.eye(8, dtype=np.float32)


def searched(way, probe, qualities=(0.5, 0.5, 0.5, 0.5)):
    """The clusters that a search opens. Cluster n lies round axis n, and its one member leans to axis n + 4."""
    index = Index(
        units(AXES[:4] + 2 * AXES[4:]), list("abcd"), np.ones(4, int), AXES[:4], np.array(qualities), first_look=0
    )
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
    index = Index(vectors, ["a", "a"], np.ones(2, int), AXES[:2], np.ones(2), first_look=0)
    probe = units(0.1 * AXES[0] + AXES[4])
    assert index.candidates(probe, "doubting", 0.7) == index.candidates(probe, "exhaustive", 0.7)
    assert index.candidates(probe, "trusting", 0.7)[0].score < 0.8
