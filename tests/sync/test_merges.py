"""A merge at the hub, as doors and restores see it."""

import pytest

from crowds import record
from fanlight.core.settings import Settings
from fanlight.gallery import consent, erasure, merging
from fanlight.gallery.attention import findings
from fanlight.gallery.roster_consent import answer
from fanlight.hub import restores
from fanlight.store import attention, backup, consent_answers, faces, groups, hit_search, people
from fanlight.store.database import Store
from postgres import on_both_databases


@on_both_databases
def test_a_merge_reaches_each_door_and_loses_no_hit(hub, new_door):
    groups.assign(hub, "coral", ["lab"])
    north, lab = new_door(), new_door("lab", ["lab"])
    north.sync(), lab.sync()
    record(lab.store, "coral")
    merging.merge(hub, "blue", "coral")
    merging.merge(hub, "amber", "blue")
    north.sync(), lab.sync()
    assert (north.people, lab.people) == (["amber", "green", "plum"], ["amber"])
    assert [len(faces.of(door.store, ["amber"])) for door in (north, lab)] == [3, 3]
    assert hit_search.count_and_last(hub, "amber")[0] == 1


@pytest.mark.parametrize("end", [consent.withdraw, lambda hub, person: erasure.erase(hub, [person])])
def test_a_door_that_missed_the_merge_drops_both_ids_when_one_ends(hub, door, end):
    merging.merge(hub, "blue", "coral")
    end(hub, "blue")
    door.sync()
    assert door.people == ["amber", "green", "plum"]


def test_twins_are_settled_at_the_hub_and_not_listed_at_its_doors(hub, door):
    (face,) = faces.of(hub, ["blue"])
    faces.add(hub, faces.StoredFace("coral", "twin", face.quality, face.crop))
    assert len(findings(hub, Settings()).pairs) == 1
    merging.tell_apart(hub, "blue", "coral")
    door.sync()
    assert (findings(hub, Settings()).pairs, findings(door.store, Settings()).pairs) == ([], [])


@pytest.mark.parametrize(
    ("end", "left"),
    [(consent.withdraw, ["withdrawn"] * 2), (lambda hub, person: erasure.erase(hub, [person]), [])],
    ids=["withdrawal", "erasure"],
)
def test_a_restore_from_before_a_merge_undoes_nothing_that_ended(data, tmp_path, end, left):
    with Store(data) as store:
        backup.save(store, tmp_path / "backup.zip")
        merging.merge(store, "blue", "coral")
        end(store, "blue")
    restores.restore(tmp_path / "backup.zip", data)
    with Store(data) as store:
        assert [person.consent_state for person in people.with_ids(store, ["blue", "coral"])] == left
        assert consent.barred(store, ["blue", "coral"]) == {"blue", "coral"}


def test_a_restore_keeps_a_corrected_answer_and_a_mark_of_two_people(data, tmp_path):
    with Store(data) as store:
        consent_answers.remember(store, [answer("Form sent", "yes")])
        backup.save(store, tmp_path / "backup.zip")
        consent_answers.remember(store, [answer("Form sent", "pending")])
        merging.tell_apart(store, "blue", "coral")
    restores.restore(tmp_path / "backup.zip", data)
    with Store(data) as store:
        assert [each.meaning for each in consent_answers.listing(store)] == ["pending"]
        assert attention.are_told_apart(store, *(each.uid for each in people.with_ids(store, ["blue", "coral"])))
