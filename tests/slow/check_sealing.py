"""A college on the first release has its doors sealed, in order, through power cuts, rollbacks and a lost hub."""

import json

import pytest
from campus import PASSWORD, College
from hosts import PATIENCE
from systems import BOOKWORM, SYSTEMS, released_checkout, run, wheels

from fanlight.demo.cast import id_photo
from support import eventually, save

PERSON, ERASED, BROKER_PASSWORD = "zephyrine-quill", "barnaby-oxenholme", "for-the-broker-0nly"
LEFT_BEHIND = {"var/swap": "a stranger's face in old swap", "tmp/photo": "a photo left in /tmp"}
JPEGS = """
import sqlite3
for (jpeg,) in sqlite3.connect("/var/lib/fanlight/fanlight.db").execute(
    "select crop from faces union all select jpeg from thumbnails"
):
    print(jpeg.hex())
"""


@pytest.fixture(scope="module")
def college(tmp_path_factory):
    college = College(tmp_path_factory.mktemp("sealing"), hub_system=BOOKWORM)
    college.variables["door_settings"] |= {"led": {"pin": 17}, "mqtt": {"password": BROKER_PASSWORD}}
    college.needles = {}
    with college.running():
        yield college


def note_secrets(college, door):
    """Adds what the door holds now to all that a thief must not find, and returns that."""
    link = json.loads(door("cat /var/lib/fanlight/hub.json"))
    texts = {"name": PERSON, "erased name": ERASED, "settings": BROKER_PASSWORD, "password hash": "scrypt:32768:8:1$"}
    texts |= {"token": link["token"], "bundle key": link["bundle_key"], **LEFT_BEHIND}
    texts |= {"TLS key": door("cat /var/lib/fanlight/key.pem").splitlines()[2]}
    needles = college.needles.setdefault(door, {})
    needles |= {name: text.encode() for name, text in texts.items()}
    for jpeg in map(bytes.fromhex, door(f"setpriv --reuid fanlight python3 -c '{JPEGS}'").split()):
        # The header, up to the picture's size, would also find a JPEG that this check never saw.
        header, middle = jpeg[: jpeg.index(b"\xff\xc0") + 9], jpeg[len(jpeg) // 2 :][:32]
        needles |= {f"JPEG header {header[-4:].hex()}": header, f"JPEG {middle[:4].hex()}": middle}
    return needles


def seal_log(door):
    return door("journalctl --boot --unit unseal-fanlight --output cat")


def waits(door):
    door.reboot()
    eventually(lambda: "waits for its key" in seal_log(door), PATIENCE, 1)
    return door("fanlight-seal status") == "locked" and door.health() == 0


def test_the_card_of_a_door_on_the_first_release_gives_everything_away(college):
    released = released_checkout(college.folder / "released")
    for system in SYSTEMS:
        wheels(system, "x86_64", released)
    college.play(checkout=released)
    for name, role in {PERSON: "amber", ERASED: "blue"}.items():
        save(college.hub.root / f"srv/photos/{name}.jpg", id_photo(role))
    college.hub("chmod -R a+rX /srv/photos && fanlight enroll /srv/photos --consent form")
    college.gate("ln -sf /bin/false /usr/sbin/fstrim")  # a card that cannot discard blocks
    for door in college.doors:
        door("fanlight hub sync")
        door.walk_past()
        door.as_pi(f"sudo fanlight people show {PERSON}")
        for path, text in LEFT_BEHIND.items():
            door.write(path, text)
        needles = note_secrets(college, door)
        assert door.card.holds(needles) >= {name for name in needles if not name.startswith("JPEG ")}
        assert sum(name.startswith("JPEG") for name in door.card.holds(needles)) >= 4
    college.hub(f"fanlight people erase {ERASED} --yes")


def test_a_hub_that_fails_its_upgrade_goes_back_to_the_first_release_with_every_hit(college):
    college.roll_back(college.hub)
    college.play("--limit=hub")


def test_power_cuts_in_the_middle_of_sealing_lose_nothing(college):
    door, data = college.gate, college.gate.root / "var/lib/fanlight"
    door(f"yes {PERSON} | head -c 150M > /var/lib/fanlight/ballast && sync")  # so that copying takes a while
    hits, release, ballast = door.hits(), door.release, door("sha256sum /var/lib/fanlight/ballast")

    def is_half_copied():
        return any(file.stat().st_size for file in data.with_suffix(".spare").glob("ballast"))

    def is_sealed():
        return "E" in run("lsattr", "-d", data, status=None).partition(" ")[0]

    def cut_power_when(has_come):
        eventually(has_come, PATIENCE, 0.005)
        door.cut_power()

    with college.cut_off("The card is opened at each boot", "--limit=gate"):
        cut_power_when(is_half_copied)
    assert not is_sealed()
    cut_power_when(is_sealed)  # from here on the door carries on by itself, at each boot
    door.wait_for_ssh()
    cut_power_when(lambda: door("systemctl is-active unseal-fanlight", status=None) == "active")
    assert (door.root / "etc/fanlight/traces-remain").exists()
    door.becomes_healthy()
    hits.add(door.walk_past())
    eventually(lambda: door("fanlight-seal status") == "sealed", 3 * PATIENCE, 5)
    assert (door.hits(), door.release, door("sha256sum /var/lib/fanlight/ballast")) == (hits, release, ballast)
    assert door("fanlight hits list --json | grep -c .") == str(len(hits))
    door("rm /var/lib/fanlight/ballast")


def test_a_sealed_door_that_fails_its_upgrade_goes_back_to_the_first_release_with_every_hit(college):
    college.roll_back(college.gate)


def test_the_upgrade_seals_the_rest_and_gives_each_door_its_own_password(college):
    before = {door: door.hits() for door in college.doors}
    college.play("--limit=doors")
    for door in college.doors:
        assert (door("fanlight-seal status"), door.health(), door.hits()) == ("sealed", 200, before[door])
        assert door.lets_in(college.secret(door, "password"))
        assert not door.lets_in(PASSWORD)
    assert college.secret(college.gate, "password") != college.secret(college.library, "password")
    assert college.hub.lets_in(PASSWORD)
    assert set().union(*before.values()) == college.hub.hits()


@pytest.mark.parametrize("name", ["gate", "library"])
def test_the_image_of_a_sealed_card_holds_no_name_jpeg_or_token(college, name):
    door = getattr(college, name)
    door.walk_past()
    save(door.root / "srv/teal.jpg", id_photo("teal")).chmod(0o644)
    door("fanlight enroll /srv/teal.jpg --consent form && fanlight people erase teal --yes")  # rewrites the database
    door.as_pi(f"sudo fanlight people show {PERSON}")
    needles = note_secrets(college, door) | {kind: college.secret(door, kind).encode() for kind in ("key", "password")}
    assert door.card.holds(needles | {"control": b"# BEGIN Fanlight"}) == {"control"}


def test_a_door_opens_after_a_reboot_while_the_hub_is_up(college):
    for door in college.doors:
        hits = door.hits()
        door.reboot()
        door.becomes_healthy()
        assert door.hits() == hits


def test_an_open_door_rides_out_an_outage_and_one_that_boots_in_it_waits_and_then_starts(college):
    gate, library = college.doors
    with college.hub.unplugged():
        library("systemctl restart fanlight-door")
        hit = library.walk_past()
        assert waits(gate)
        assert "is out of reach" in seal_log(gate)
        assert gate("cat /run/light-17") == "0.1 1.9"
        assert "The door is sealed" in gate("fanlight people list 2>&1", status=1)
        assert "fanlight.db" not in gate("ls /var/lib/fanlight")
    gate.becomes_healthy()
    gate("test ! -e /run/light-17")
    eventually(lambda: hit in college.hub.hits(), PATIENCE, 3)


def test_only_its_own_stick_opens_a_door_without_the_hub(college):
    door, key = college.library, college.secret(college.library, "key")
    with college.hub.unplugged():
        assert waits(door)
        with door.with_stick({"library.key": college.secret(college.gate, "key").encode()}):
            eventually(lambda: "on the stick does not open it" in seal_log(door), PATIENCE, 1)
        with door.with_stick({"gate.key": b"", "library.key": f"{key}\r\n".encode("utf-16")}):
            eventually(door.health, PATIENCE, 1)


def test_the_hub_s_backup_brings_back_the_keys(college):
    hub, door = college.hub, college.library
    hub("fanlight backup /tmp/hub.zip && systemctl stop fanlight-hub && find /var/lib/fanlight -mindepth 1 -delete")
    assert waits(door)
    hub("fanlight restore /tmp/hub.zip && systemctl start fanlight-hub")
    door.becomes_healthy()


def test_the_playbook_opens_a_door_whose_hub_has_lost_its_keys(college):
    college.hub("rm -r /var/lib/fanlight/tang")
    assert waits(college.gate)
    college.play("--limit=doors")
    college.gate.reboot()
    college.gate.becomes_healthy()


def test_a_revoked_card_stays_shut_even_on_the_college_s_network(college):
    college.hub("fanlight hub doors revoke gate")
    eventually(lambda: "key is deleted" in college.hub("journalctl --unit tang-fanlight-prune"), PATIENCE, 5)
    assert waits(college.gate)
    assert "The hub has revoked gate" in college.play("--limit=gate", status=2).text
    assert college.gate("fanlight-seal status") == "locked"
    assert json.loads(college.library("fanlight-seal hub"))["opens"]


def test_a_door_without_a_hub_must_choose_and_with_a_stick_needs_no_network(college):
    door, alone = college.library, {"door_hub": ""}
    played = college.play("--limit=library", status=2, **alone)
    assert "Set door_seal to stick or none" in played.text
    assert not any(played.changed.values())
    assert "retire it first" in college.play("--limit=library", status=2, door_seal="none", **alone).text
    college.play("--limit=library", door_seal="stick", **alone)
    assert waits(door)
    with door.with_stick({"library.key": (college.ansible / "secrets/library.key").read_bytes()}):
        door.becomes_healthy()
