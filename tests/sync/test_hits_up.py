import json
import time
from dataclasses import replace

import pytest

from crowds import SetClock, add_people, record
from fanlight.core.clock import DAY, HOUR
from fanlight.core.errors import SyncError
from fanlight.core.settings import ExpressionSettings, Settings
from fanlight.gallery import corrections
from fanlight.store import counts, hit_search, hits, people, upkeep
from fanlight.store.groups import assign
from fanlight.sync import joining, uploads, wire
from fanlight.sync.uplink import backlog_check
from postgres import on_both_databases

pytestmark = on_both_databases


def held(store):
    return list(hit_search.find(store, hit_search.HitFilter()))[::-1]


def test_a_hit_sent_again_is_stored_once_with_its_door_and_thumbnail(hub, door):
    record(door.store, "blue")
    record(door.store, None)
    upload, _ = uploads.of_outbox(door.store)
    door.client._call("hits", upload, wire.Receipt)
    assert door.sync() == 1
    door.client._call("hits", upload, wire.Receipt)
    ((at_hub,), (at_door,)) = held(hub), held(door.store)
    assert at_hub.as_json() == at_door.as_json() | {"door": "north"}
    assert hits.thumbnail(hub, at_hub.id) == hits.thumbnail(door.store, at_hub.id)
    assert counts.passages(hub, 0, 2**33) == counts.passages(door.store, 0, 2**33) != []


@pytest.mark.parametrize(
    "damage", ["'not json'", "json_set(record, '$.time', 'noon')", "json_set(record, '$.score', 7)"]
)
def test_one_bad_record_blocks_no_other_and_is_reported(hub, door, damage):
    for person in ("blue", "plum", "green"):
        record(door.store, person)
    door.store.db.execute(f"update outbox set record = {damage} where sequence = 2")
    assert (door.sync(), door.sync()) == (2, 0)
    assert [hit.person for hit in held(hub)] == ["blue", "green"]
    check = backlog_check(door.store, "Hits", "hub")
    assert (check.ok, "1 refused" in check.text) == (False, True)


def test_a_door_adds_only_its_own_hits_of_its_own_people(hub, door, new_door):
    add_people(hub, ["lab-1"], groups=("lab",))
    record(door.store, "blue")
    (letter,) = uploads.of_outbox(door.store)[0].letters
    door.sync()
    forged = [
        letter | {"kind": "withdrawn"},
        letter | {"hit": letter["hit"] | {"id": "0" * 32, "person": people.require(hub, "lab-1").uid}},
    ]
    receipt = new_door("south").client._call("hits", wire.Upload(stamp=uploads.stamp(), letters=forged), wire.Receipt)
    assert (list(receipt.refused), [hit.door for hit in held(hub)]) == ([0, 1], ["north"])


def test_a_hit_of_someone_who_has_since_left_the_door_s_groups_still_arrives(hub, door):
    record(door.store, "blue")
    assign(hub, "blue", ["lab"])
    door.sync()
    assert ("blue" in door.people, [hit.person for hit in held(hub)]) == (False, ["blue"])


def test_corrections_travel_both_ways(hub, door):
    for person in ("blue", "plum", "green"):
        record(door.store, person, score=0.5)
    door.sync()
    blue, plum, green = (hit.id for hit in held(hub))
    corrections.reject(door.store, blue, [])
    corrections.reject(hub, plum, [])
    corrections.confirm(door.store, green)
    door.sync(), door.sync()
    for store in (hub, door.store):
        assert [(hit.id, hit.confirmed) for hit in held(store)] == [(green, 1)]
        assert store.db.column("select id from people where least_score > 0.5 order by id") == ["blue", "plum"]


def test_retention_and_leaving_keep_a_hit_until_it_is_sent(hub, new_door, tmp_path):
    (door := new_door(clock=(clock := SetClock(tmp_path)))).sync()
    record(door.store, "blue")
    clock.passed = 40 * DAY
    upkeep.expire(door.store)
    with pytest.raises(SyncError, match="1 hits have not reached"):
        joining.leave(door.store, lose_hits=False)
    assert (len(held(door.store)), door.sync()) == (1, 1)
    upkeep.expire(door.store)
    assert (len(held(door.store)), len(held(hub))) == (0, 1)


def test_hits_under_a_wrong_clock_are_marked_kept_in_order_and_corrected(hub, door, tmp_path):
    clock = door.store.clock = SetClock(tmp_path)
    record(door.store, "amber")
    clock.reboot(off=-5 * HOUR, is_set=False)
    record(door.store, "blue")
    clock.reboot(off=-HOUR, is_set=False)
    record(door.store, "coral")
    door.client.send_hits(door.store)
    assert [(hit.person, hit.sequence, hit.clock_trusted) for hit in held(hub)] == [
        ("amber", 1, 1),
        ("blue", 2, 0),
        ("coral", 3, 0),
    ]
    clock.passed, clock.error = 60, 2 * DAY - 60
    clock.flag.touch()
    hits.correct_times(door.store)
    door.client.send_hits(door.store)
    assert [hit.clock_trusted for hit in held(hub)] == [1, 0, 1]
    assert held(hub)[-1].time == pytest.approx(time.time() + 2 * DAY - 60, abs=20)


def test_a_door_with_no_time_server_takes_the_hub_s_time(hub, door, tmp_path):
    clock = door.store.clock = SetClock(tmp_path)
    clock.reboot(off=-9 * DAY, is_set=False)
    record(door.store, "blue")
    door.sync()
    hits.correct_times(door.store)
    door.sync()
    assert (held(hub)[0].clock_trusted, held(hub)[0].time) == (1, pytest.approx(time.time(), abs=20))


def test_an_expression_goes_with_a_name_only_if_the_site_says_so(hub, door):
    record(door.store, "blue", expression="sad")
    assert "sad" not in json.dumps(uploads.of_outbox(door.store)[0].letters)
    record(
        door.store,
        "plum",
        expression="sad",
        settings=replace(Settings(), expressions=ExpressionSettings(keep_with_names=True)),
    )
    door.sync()
    assert [hit.expression for hit in held(hub)] == [hit.expression for hit in held(door.store)] == [None, "sad"]


def test_expression_counts_go_only_for_a_full_hour_that_is_over(hub, door):
    now = time.time()
    for moment, many in ((now + HOUR, 6), (now - HOUR, 5), (now - 2 * HOUR, 4)):
        for _ in range(many):
            record(door.store, None, moment, expression="happy")
    door.sync()
    upkeep.expire(door.store)
    assert hub.db.column("select passages from expression_counts") == [5]
    assert door.store.db.column("select passages from expression_counts") == [5, 6]
