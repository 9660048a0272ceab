"""One college's life, in order: the real playbooks against a hub and two doors. Only the camera is a stand-in."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from campus import College
from hosts import ON_LAN, network
from systems import run

from fanlight.demo.cast import id_photo
from support import eventually, save


@pytest.fixture(scope="module")
def college(tmp_path_factory):
    college = College(tmp_path_factory.mktemp("college"))
    with network(), ExitStack() as power:
        for host in college.hosts:
            power.enter_context(host.booted())
        yield college


def health(host):
    port = 8471 if host.name == "hub" else 8470
    ask = "curl", "--silent", "--insecure", "--noproxy", "*", "--max-time", 20, "-o", os.devnull, "-w", "%{http_code}"
    return int(run(*ON_LAN, *ask, f"https://{host.address}:{port}/healthz", status=None))


def hits(host):
    return {hit["id"] for hit in host.lines("hits list")}


def walk_past(door):
    """The hit that it makes."""
    before = hits(door)
    door("touch /srv/walk")
    (hit,) = eventually(lambda: hits(door) - before, 60)
    return hit


def test_nothing_is_installed_until_the_site_says_whether_expressions_are_on(college):
    played = college.play(status=2, fanlight_expressions=None)
    assert "Set fanlight_expressions" in played.text
    assert not any(played.changed.values())


def test_the_first_run_takes_stock_systems_to_healthy_services(college):
    college.play()
    for host in college.hosts:
        assert health(host) == 200
        assert [(each["name"], each["role"]) for each in host.lines("accounts list")] == [("admin", "admin")]
        assert host("stat -c '%U %a' /var/lib/fanlight") == "fanlight 700"
        status = host(f"cat /proc/{host.service('MainPID')}/status")
        assert all(line in status for line in ("CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2"))
        assert "Uid:\t0" not in status
        numpy = host(
            "/opt/fanlight/current/venv/bin/python -c 'import numpy; print(numpy.__version__, numpy.__file__)'"
        )
        assert numpy.startswith(f"{host.system.numpy} /usr/lib/python3/")
        assert host("systemd-analyze verify /etc/systemd/system/fanlight-*.service 2>&1") == ""
    for door in (college.gate, college.library):
        assert door.boots == 2
        assert door("systemctl show --value --property=RuntimeWatchdogUSec") == "15s"
        assert door("cat /boot/firmware/config.txt").startswith(
            "dtparam=audio=on\n[cm4]\notg_mode=1\n# BEGIN Fanlight\n[all]"
        )


def test_the_second_run_changes_nothing(college):
    starts = [host.service("InvocationID") for host in college.hosts]
    assert college.play().changed == {"hub": False, "gate": False, "library": False}
    assert [host.service("InvocationID") for host in college.hosts] == starts


def test_a_door_that_does_not_answer_holds_up_no_other(college):
    attic = college.ansible / "attic.yml"
    attic.write_text(
        json.dumps({"doors": {"hosts": {"attic": {"ansible_host": college.gate.address, "ansible_port": 2222}}}})
    )
    played = college.play("-i", attic, "-i", "inventory", "--limit=attic,gate", status=4)
    assert "The service is healthy" in played.text


def test_someone_enrolled_at_the_hub_is_named_at_each_door_and_the_hits_come_back(college, id_photos):
    shutil.copytree(id_photos, college.hub.root / "srv/photos").chmod(0o755)
    college.hub("fanlight enroll /srv/photos --consent form")
    for door in (college.gate, college.library):
        door("fanlight hub sync")
        hit = walk_past(door)
        eventually(lambda hit=hit: hit in hits(college.hub), 120)


def test_a_door_mends_itself_after_a_stalled_camera_a_frozen_process_and_a_reboot(college):
    door = college.gate
    door("touch /srv/stall")
    eventually(lambda: health(door) == 503, 120)
    door("rm /srv/stall")
    eventually(lambda: health(door) == 200, 120)
    door(f"kill -STOP {door.service('MainPID')}")
    eventually(lambda: "Watchdog timeout" in door("journalctl --unit fanlight-door"), 120)
    eventually(lambda: health(door) == 200, 120)
    door("systemctl reboot", status=None)
    eventually(lambda: door.boots == 3 and health(door) == 200, 120)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"looks_per_secnd": 5}, "did you mean"), ({"source": "/dev/video9"}, "back on its last good")],
    ids=["refused before the switch", "cannot start"],
)
def test_bad_settings_stop_at_the_first_door_and_leave_it_running(college, settings, cause):
    before = college.gate.release, college.library.service("InvocationID"), hits(college.gate)
    played = college.play("--limit=doors", status=2, door_settings=settings)
    assert cause in played.text
    assert (college.gate.release, college.library.service("InvocationID"), hits(college.gate)) == before
    assert health(college.gate) == 200


def test_an_upgrade_migrates_the_data_and_keeps_it(college):
    before = {host: hits(host) for host in college.hosts}
    college.edit("pyproject.toml", lambda text: text.replace('\nversion = "', '\nversion = "9.', 1))
    college.add_migration("weather")
    college.play()
    for host in college.hosts:
        assert " 9." in host("fanlight --version")
        assert (health(host), hits(host)) == (200, before[host])
    assert not any(college.play().changed.values())


@pytest.mark.parametrize("name", ["gate", "hub"])
def test_a_release_that_migrates_and_then_crashes_is_rolled_back_with_every_hit(college, name):
    host = getattr(college, name)
    release, before = host.release, hits(host)
    undo = college.add_migration("mistake")
    with ThreadPoolExecutor() as background:
        playing = background.submit(college.play, f"--limit={name}", status=2, fanlight_trial_seconds=75)
        eventually(lambda: playing.done() or host.release != release, 900)
        eventually(lambda: "mistake" in host("grep -ah -o mistake /var/lib/fanlight/fanlight.db*", status=None))
        eventually(lambda: health(host) == 200)
        hit = walk_past(college.gate)
        eventually(lambda: hit in hits(host))
        host("systemctl kill --signal=KILL 'fanlight-*.service'")
        assert "back on its last good" in playing.result().text
    undo()
    assert (host.release, health(host), hits(host)) == (release, 200, before | {hit})
    assert host("grep -rl mistake /var/lib/fanlight", status=1) == "", "a copy of the data was left behind"
    later = walk_past(college.gate)
    eventually(lambda: {hit, later} <= hits(college.hub), 120)


def test_a_run_that_was_cut_off_is_finished_with_new_groups_and_the_site_s_own_certificate(college, tmp_path):
    certificate, key = tmp_path / "page.crt", tmp_path / "page.key"
    named = "-subj", "/CN=library", "-addext", f"subjectAltName=IP:{college.library.address}"
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", *named, "-out", certificate, "-keyout", key)
    pems = {"fanlight_certificate": certificate.read_text(), "fanlight_key": key.read_text()}
    release = college.library.release
    with college.start("--limit=library", **pems) as cut_off:
        assert any("Note which start" in line for line in cut_off.stdout)
        cut_off.terminate()
    assert college.library("readlink /opt/fanlight/good") == str(release) != str(college.library.release)
    played = college.play("--limit=library", door_groups=["staff", "year 2"], **pems)
    assert college.library("readlink /opt/fanlight/good") == str(college.library.release)
    assert key.read_text().splitlines()[3] not in played.text
    run(
        *ON_LAN,
        "curl",
        "--fail",
        "--noproxy",
        "*",
        "--cacert",
        certificate,
        f"https://{college.library.address}:8470/healthz",
    )
    groups = {door["door"]: door["groups"] for door in college.hub.lines("hub doors list")}
    assert groups == {"gate": ["everyone"], "library": ["staff", "year 2"]}


def test_a_door_is_wiped_only_once_the_hub_has_its_hits(college):
    door, hub = college.gate, college.hub
    hub("systemctl stop fanlight-hub")
    hit = walk_past(door)
    assert "Nothing was wiped" in college.play(book="retire.yml", status=2, door="gate").text
    assert health(door) == 200
    hub("systemctl start fanlight-hub")
    save(door.root / "srv/teal.jpg", id_photo("teal")).chmod(0o644)
    door("fanlight enroll /srv/teal.jpg --consent form")
    assert "enrolled at this door" in " ".join(college.play(book="retire.yml", status=2, door="gate").text.split())
    door("fanlight people erase teal --yes")
    college.play(book="retire.yml", door="gate")
    assert hit in hits(hub)
    assert {each["door"]: bool(each["revoked"]) for each in hub.lines("hub doors list")} == {
        "gate": True,
        "library": False,
    }
    # The brackets keep grep from finding sudo's log of this very command.
    assert (
        door("grep -rls 'ambe[r]' /var/lib /var/log /var/tmp /opt /etc --exclude-dir=dpkg --exclude-dir=apt", status=1)
        == ""
    )
    assert health(door) == 0


def test_a_revoked_card_stays_out_and_a_wiped_one_comes_back(college):
    college.hub("fanlight hub doors revoke library")
    assert "The hub has revoked library" in college.play("--limit=doors", status=2).text
    assert college.gate.lines("people list")
    assert {each["door"]: bool(each["revoked"]) for each in college.hub.lines("hub doors list")} == {
        "gate": False,
        "library": True,
    }
