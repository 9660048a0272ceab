"""One college's life, in order: the real playbooks against a hub and two doors. Only the camera is a stand-in."""

import json
import shutil

import pytest
from campus import PASSWORD, College
from hosts import ON_LAN, PATIENCE
from pi_os import CONFIG
from systems import run

from fanlight.demo.cast import id_photo
from support import eventually, save


@pytest.fixture(scope="module")
def college(tmp_path_factory):
    with College(tmp_path_factory.mktemp("college")).running() as college:
        yield college


def test_nothing_is_installed_until_the_site_says_whether_expressions_are_on(college):
    played = college.play(status=2, fanlight_expressions=None)
    assert "Set fanlight_expressions" in played.text
    assert not any(played.changed.values())


def test_the_first_run_takes_stock_systems_to_healthy_services(college):
    college.play()
    for host in college.hosts:
        host.becomes_healthy()  # a door starts anew when the hub's settings reach it
        assert host("stat -c '%U %a' /var/lib/fanlight") == "fanlight 700"
        status = host(f"cat /proc/{host.service('MainPID')}/status")
        assert all(line in status for line in ("CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2"))
        assert "Uid:\t0" not in status
        numpy = host(
            "/opt/fanlight/current/venv/bin/python -c 'import numpy; print(numpy.__version__, numpy.__file__)'"
        )
        assert numpy.startswith(f"{host.system.numpy} /usr/lib/python3/")
        assert host("systemd-analyze verify /etc/systemd/system/fanlight-*.service 2>&1") == ""
    for door in college.doors:
        assert door.boots == 2
        assert door("systemctl show --value --property=RuntimeWatchdogUSec") == "15s"
        assert door("cat /boot/firmware/config.txt").startswith(f"{CONFIG}# BEGIN Fanlight\n[all]")
        assert door("fanlight-seal status") == "sealed"
        assert door.lines("accounts list") == []
        assert "\n# /var/extra-swap" in door("cat /etc/fstab")
        door("test ! -e /etc/dphys-swapfile && grep -x Mechanism=zram /etc/rpi/swap.conf.d/*")
    assert college.hub.lets_in(PASSWORD)
    assert "detect=0" not in college.gate("cat /boot/firmware/config.txt")
    assert "\ncamera_auto_detect=0\ndtoverlay=imx290\n" in college.library("cat /boot/firmware/config.txt")


def test_the_second_run_changes_nothing(college):
    starts = [host.service("InvocationID") for host in college.hosts]
    assert college.play().changed == {"hub": False, "gate": False, "library": False}
    assert [host.service("InvocationID") for host in college.hosts] == starts


def test_a_door_that_does_not_answer_holds_up_no_other(college):
    attic = college.ansible / "attic.yml"
    attic.write_text(
        json.dumps({"doors": {"hosts": {"attic": {"ansible_host": college.gate.address, "ansible_port": 2222}}}})
    )
    played = college.play("-i", attic, "--limit=attic,gate", status=4)
    assert "The service is healthy" in played.text


def test_someone_enrolled_at_the_hub_is_named_at_each_door_and_the_hits_come_back(college, id_photos):
    shutil.copytree(id_photos, college.hub.root / "srv/photos").chmod(0o755)
    college.hub("fanlight enroll /srv/photos --consent form")
    for door in college.doors:
        door("fanlight hub sync")
        hit = door.walk_past()
        eventually(lambda hit=hit: hit in college.hub.hits(), PATIENCE, 1)


def test_a_door_mends_itself_after_a_stalled_camera_a_frozen_process_and_a_reboot(college):
    door = college.gate
    door("touch /srv/stall")
    eventually(lambda: door.health() == 503, PATIENCE, 1)
    door("rm /srv/stall")
    eventually(lambda: door.health() == 200, PATIENCE, 1)
    door(f"kill -STOP {door.service('MainPID')}")
    eventually(lambda: "Watchdog timeout" in door("journalctl --unit fanlight-door"), PATIENCE, 1)
    eventually(lambda: door.health() == 200, PATIENCE, 1)
    door("systemctl reboot", status=None)
    eventually(lambda: door.boots == 3 and door.health() == 200, PATIENCE, 1)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"looks_per_secnd": 5}, "did you mean"), ({"source": "/dev/video9"}, "back on its last good")],
    ids=["refused before the switch", "cannot start"],
)
def test_bad_settings_stop_at_the_first_door_and_leave_it_running(college, settings, cause):
    before = college.gate.release, college.library.service("InvocationID"), college.gate.hits()
    played = college.play("--limit=doors", status=2, door_settings=settings)
    assert cause in played.text
    assert (college.gate.release, college.library.service("InvocationID"), college.gate.hits()) == before
    assert college.gate.health() == 200


def test_an_upgrade_migrates_the_data_and_keeps_it(college):
    before = {host: host.hits() for host in college.hosts}
    college.edit("pyproject.toml", lambda text: text.replace('\nversion = "', '\nversion = "9.', 1))
    college.add_migration("weather")
    college.play()
    for host in college.hosts:
        assert " 9." in host("fanlight --version")
        assert (host.health(), host.hits()) == (200, before[host])
    assert not any(college.play().changed.values())


@pytest.mark.parametrize("name", ["gate", "hub"])
def test_a_release_that_migrates_and_then_crashes_is_rolled_back_with_every_hit(college, name):
    college.roll_back(getattr(college, name))


def test_a_run_that_was_cut_off_is_finished_with_new_groups_and_the_site_s_own_certificate(college, tmp_path):
    certificate, key = tmp_path / "page.crt", tmp_path / "page.key"
    named = "-subj", "/CN=library", "-addext", f"subjectAltName=IP:{college.library.address}"
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", *named, "-out", certificate, "-keyout", key)
    pems = {"fanlight_certificate": certificate.read_text(), "fanlight_key": key.read_text()}
    release = college.library.release
    with college.cut_off("Note which start", "--limit=library", **pems):
        pass
    assert college.library("readlink /opt/fanlight/good") == str(release) != str(college.library.release)
    own = {"door_groups": ["staff", "year 2"], "door_admin_password": "only the library's"}
    (host_vars := college.ansible / "inventory/host_vars").mkdir(exist_ok=True)
    (host_vars / "library.json").write_text(json.dumps(own))
    played = college.play("--limit=library", **pems)
    assert college.library.lets_in(own["door_admin_password"])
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
    hit = door.walk_past()
    assert "Nothing was wiped" in college.play(book="retire.yml", status=2, door="gate").text
    assert door.health() == 200
    hub("systemctl start fanlight-hub")
    save(door.root / "srv/teal.jpg", id_photo("teal")).chmod(0o644)
    door("fanlight enroll /srv/teal.jpg --consent form")
    assert "enrolled at this door" in " ".join(college.play(book="retire.yml", status=2, door="gate").text.split())
    door("fanlight people erase teal --yes")
    college.play(book="retire.yml", door="gate")
    assert hit in hub.hits()
    assert {each["door"]: bool(each["revoked"]) for each in hub.lines("hub doors list")} == {
        "gate": True,
        "library": False,
    }
    assert door("find /.fscrypt -type f") == ""
    assert not list(college.ansible.glob("secrets/gate.*"))
    assert (
        door("grep -rls amber /var/lib /var/log /var/tmp /opt /etc --exclude-dir=dpkg --exclude-dir=apt", status=1)
        == ""
    )
    assert door.health() == 0


def test_a_revoked_card_stays_out_and_a_wiped_one_comes_back(college):
    college.hub("fanlight hub doors revoke library")
    assert "The hub has revoked library" in college.play("--limit=doors", status=2).text
    college.gate.reboot()
    college.gate.becomes_healthy()
    assert college.gate.lines("people list")
    assert {each["door"]: bool(each["revoked"]) for each in college.hub.lines("hub doors list")} == {
        "gate": False,
        "library": True,
    }


def test_the_hub_moves_to_postgresql_and_nothing_shows_the_password(college):
    hub, password = college.hub, "s3cret-of-the-database"
    url = f"postgresql://fanlight:{password}@127.0.0.1/fanlight"
    hub("apt-get install --yes --no-install-recommends postgresql && systemctl start postgresql")
    release, hits = hub.release, hub.hits()
    refused = college.play("--limit=hub", "-vv", status=2, hub_database=url)
    assert "back on its last good" in refused.text
    assert (hub.release, hub.health(), hub.hits()) == (release, 200, hits)
    made = f"create user fanlight password '{password}'; create database fanlight owner fanlight;"
    hub.as_pi("sudo -u postgres psql", given=made)
    college.variables["hub_database"] = url
    college.play("--limit=hub")
    hub("test ! -e /var/lib/fanlight/fanlight.db")
    hits.add(college.gate.walk_past())
    eventually(lambda: hub.hits() == hits, PATIENCE, 3)
    assert json.loads(college.gate("fanlight-seal hub"))["opens"]
    assert password not in (college.folder / "ansible.log").read_text() + hub("journalctl")


def test_a_hub_on_postgresql_is_rolled_back_with_every_hit(college):
    college.roll_back(college.hub)
