"""Neither a hub nor a door calls the other well once it has not heard from it for a while."""

from crowds import SetClock
from fanlight.core.checks import Check
from fanlight.core.settings import Settings, SyncSettings
from fanlight.gallery.matchers import Default
from fanlight.hub import door_status
from fanlight.store import accounts, doors
from fanlight.sync.uplink import Uplink
from services import PASSWORD, Visitor


def test_a_door_that_has_lost_power_is_no_longer_well_at_the_hub(hub, door):
    accounts.add(hub, "admin", "admin", PASSWORD)
    door.client.take_gallery(door.store, Default(), [Check("Camera", True, "Working.")])
    with Visitor(hub.url) as admin:
        assert ">Well<" in admin.sign_in("admin").text
        doors.change(hub, "north", last_contact=hub.clock.now() - 71)
        assert ">Unknown<" in (page := admin.get("/today").text)
        assert ">Well<" not in page


def test_a_sync_that_is_overdue_is_a_fault_at_the_door_but_is_not_passed_on_once_it_is_over(hub, new_door, tmp_path):
    store = new_door(clock=(clock := SetClock(tmp_path))).store
    uplink = Uplink(SyncSettings(), Default(), lambda store: uplink.checks(store))
    for clock.passed in (0, 26):
        assert not uplink.checks(store)[0].ok
        uplink.round(store)
        assert uplink.checks(store)[0].ok
        assert door_status.listing(hub, Settings())[0].faults == []
