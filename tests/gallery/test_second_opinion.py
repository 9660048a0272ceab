"""The rule for naming, with the real networks. A face is put in doubt by weakening its first vector."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from crowds import crop, made_up
from fanlight.agent.doorway import Doorway
from fanlight.core.images import to_jpeg
from fanlight.core.settings import Settings
from fanlight.core.values import WhyNot
from fanlight.demo.stage import Walk, stage
from fanlight.features.fusion import unit
from fanlight.features.masks import with_mask
from fanlight.gallery import teacher
from fanlight.gallery.decision import Decider
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.index import Index
from fanlight.gallery.matchers import BARE, MASKED, Default, blend
from fanlight.store.database import Store
from fanlight.store.templates import encode
from support import ENROLLED, STRANGERS

MATCHER = Default()


@cache
def templates(role):
    return MATCHER.templates(crop(role))


def gallery_of(roles, min_scores=None, crops_of=None):
    """`roles` gives each id's face. Returns a function from a probe to its match."""
    vectors = np.array([templates(role) for role in roles.values()]).swapaxes(0, 1)
    variants = [Index.unclustered(each, list(roles)) for each in vectors]
    decider = Decider(MATCHER, variants, crops_of or (lambda person: [crop(roles[person])]), min_scores or {})
    return lambda probe: decider.decide(probe, 0.001, "exhaustive")


def the_cast(**more):
    return gallery_of({role: role for role in ENROLLED}, **more)


def taken_for(role, score, face=None):
    """A probe that the first network scores so against this role, whoever's face it is."""
    probe = MATCHER.probe(crop(role) if face is None else face)
    vector = templates(role)[probe.variant]
    noise = made_up(1, np.random.default_rng(0))[0]
    return replace(probe, vector=score * vector + (1 - score**2) ** 0.5 * unit(noise - noise @ vector * vector))


def looks_at(probe):
    """How many of its views the teacher has described."""
    return sum("vector" in vars(view) for view in probe.views)


@pytest.mark.parametrize("cover", [np.copy, with_mask])
def test_someone_whom_the_first_network_doubts_is_named_by_the_second(cover):
    decide = the_cast()
    for role in ENROLLED:
        probe = taken_for(role, 0.3, cover(cv2.GaussianBlur(crop(role), (0, 0), 1.5)))
        assert decide(replace(probe, views=())).person is None
        match = decide(probe)
        assert (match.person, match.why_not, probe.variant) == (role, None, MASKED if cover is with_mask else BARE)
        assert match.score >= match.needed


@pytest.mark.parametrize("stranger", STRANGERS)
def test_a_stranger_whom_the_first_network_would_just_name_is_turned_down(stranger):
    decide, probe = the_cast(), taken_for("blue", 0.4, crop(stranger))
    assert decide(replace(probe, views=())).person == "blue"
    match = decide(probe)
    scores = [each.score for each in match.candidates]
    assert (match.person, len(scores), scores) == (None, 5, sorted(scores, reverse=True))


@pytest.mark.parametrize(("score", "looks", "read"), [(0.6, 0, []), (0.3, 1, ["blue"]), (0.1, 0, [])])
def test_the_teacher_is_spent_only_on_doubt_and_on_each_person_once(score, looks, read):
    asked = []
    decide = the_cast(crops_of=lambda person: asked.append(person) or [crop(person)])
    for probe in (taken_for("blue", score), taken_for("blue", score)):
        decide(probe)
        assert looks_at(probe) == looks
    assert asked == read


def test_only_a_second_opinion_near_the_threshold_takes_the_mirror_images():
    looks = {}
    for share in np.linspace(0, 1, 21):
        probe = taken_for("blue", 0.3, cv2.addWeighted(crop("blue"), share, crop("olive"), 1 - share, 0))
        match = the_cast()(probe)
        looks[abs(match.score - match.needed)] = looks_at(probe)
    assert (looks[min(looks)], looks[max(looks)]) == (2, 1)


@pytest.mark.parametrize("role", ENROLLED)
def test_a_masked_template_is_nearer_than_the_bare_one_to_the_face_in_a_mask(role):
    bare, masked = (each @ MATCHER.probe(with_mask(crop(role))).vector for each in templates(role))
    assert masked > bare


def test_a_blend_keeps_its_two_best_faces_of_one_kind_for_the_teacher():
    faces = [crop("blue"), with_mask(crop("blue")), crop("blue").copy(), crop("blue").copy()]
    views = blend([MATCHER.quick_probe(face) for face in faces]).views
    assert [id(view.crop) for view in views] == [id(faces[0]), id(faces[2])]


def test_twins_get_no_second_chance_even_if_the_teacher_prefers_one():
    photos = {"one": crop("blue"), "other": cv2.GaussianBlur(crop("blue"), (0, 0), 2.5)}
    match = gallery_of(dict.fromkeys(photos, "blue"), crops_of=lambda person: [photos[person]])(taken_for("blue", 0.7))
    assert match.score - match.runner_up.score > 0.1
    assert (match.person, match.why_not, match.runner_up.person) == (None, WhyNot.CLOSE_RUNNER_UP, "other")


def test_someone_whose_photos_cannot_be_read_is_named_only_beyond_doubt_until_they_can():
    photos = []
    decide = the_cast(crops_of=lambda _: photos)
    assert [decide(taken_for("blue", score)).person for score in (0.4, 0.6)] == [None, "blue"]
    photos.append(crop("blue"))
    assert decide(taken_for("blue", 0.4)).person == "blue"


@pytest.mark.parametrize("first_score", [0.3, 0.5])
def test_a_raised_minimum_holds_for_both_opinions(first_score):
    probe = taken_for("blue", first_score, cv2.GaussianBlur(crop("blue"), (0, 0), 2.5))
    assert the_cast()(probe).person == "blue"
    match = the_cast(min_scores={"blue": 0.9})(probe)
    assert (match.person, match.why_not, match.needed) == (None, WhyNot.RAISED_MINIMUM, 0.9)


def test_a_low_score_is_put_down_to_what_is_wrong_with_the_face():
    decide, stranger = the_cast(), crop("olive")
    faces = (stranger, with_mask(stranger), cv2.GaussianBlur(crop("grey"), (0, 0), 6))
    reasons = [decide(MATCHER.probe(face)).why_not for face in faces]
    assert reasons == [WhyNot.LOW_SCORE, WhyNot.COVERED, WhyNot.UNCLEAR]


def test_a_face_that_resembles_many_of_a_small_gallery_needs_more():
    rng, probe = np.random.default_rng(0), replace(taken_for("blue", 0.45), views=())
    for likeness, why_not in ((0, None), (0.25, WhyNot.RESEMBLES_MANY)):
        vectors = np.vstack([templates("blue")[BARE], made_up(20, rng) * 0.9 + likeness * probe.vector])
        index = Index.unclustered(vectors, [str(row) for row in range(21)])
        assert Decider(MATCHER, [index], lambda _: [], {}).decide(probe, 0.001, "exhaustive").why_not == why_not


def test_a_sort_of_face_that_the_teacher_tells_apart_badly_needs_more():
    average = np.mean([crop(role) for role in ENROLLED + STRANGERS], axis=0).astype(np.uint8)
    common = teacher.Description.of(teacher.View(average).vector, BARE)
    rare = teacher.Description.of(unit(np.random.default_rng(0).standard_normal(512)), BARE)
    assert rare.allowance < 0 < common.allowance


@pytest.mark.parametrize(("stored_face", "named"), [("blue", "blue"), ("olive", None)])
def test_a_doubtful_walk_gets_the_same_answer_live_and_as_a_passage(data, stored_face, named):
    with Store(data) as store:
        with store.writing():
            weak, theirs = encode(taken_for("blue", 0.4).vector), "select id from faces where person = 'blue'"
            store.db.execute(f"update templates set vector = ? where face in ({theirs})", [weak])
            store.db.execute("update faces set crop = ? where person = 'blue'", [to_jpeg(crop(stored_face), 95)])
        doorway = Doorway(Gallery(store, Settings()), Settings())
    for frame in range(28):
        doorway.look(stage([Walk("blue", 0.3)], frame / 10), frame, frame / 10)
    assert [face.person for face in doorway.faces_in(27)] == [named]
    assert [passage.person for passage in doorway.finish()] == [named]
