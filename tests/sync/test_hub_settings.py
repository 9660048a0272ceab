"""Settings that are set at the hub."""

import json
import time

import pytest

from crowds import record
from fanlight.agent import settings_trial
from fanlight.agent.agent import Agent
from fanlight.agent.settings_trial import SettingsTrial
from fanlight.core.clock import HOUR
from fanlight.core.errors import SettingsError, SourceError
from fanlight.core.hub_settings import FROM_HUB, as_text, from_text, value_of
from fanlight.core.settings import ExpressionSettings, Settings
from fanlight.core.settings_sources import HUB_FILE, checked_value, load_settings
from fanlight.gallery.matchers import Default
from fanlight.hub import door_status, fleet, fleet_settings
from fanlight.hub import stick as hub_stick
from fanlight.store import doors, state
from fanlight.sync import joining, stick
from postgres import add_settings, on_both_databases
from services import STAGED_DOOR, Process, Visitor
from support import Cli, eventually

OFF = {"expressions.enabled": False}


def give(hub, values, door=None):
    fleet_settings.change(hub, Settings(), door, values)


def sent(folder, values):
    (folder / HUB_FILE).write_text(json.dumps(values))


def one_start(folder, set_aside="", has_frames=True):
    """Returns the trial, and what the door then says that it runs with. Its camera has no tuning files."""
    trial = SettingsTrial(folder, None, set_aside)
    with trial.trying(), (agent := Agent(folder, trial.settings)).open() as store:
        if trial.settings.camera.tuning:
            raise SourceError("No such tuning file")
        if has_frames:
            agent.frame_stats.beat(time.monotonic())
        trial.watch(agent, is_live=True)
        agent.workers[0]._try(lambda: store)
        return trial, state.RUNNING_SETTINGS.get(store)
    return trial, None


@on_both_databases
def test_a_door_s_own_come_before_all_doors_and_those_before_its_file(hub, door, new_door):
    add_settings(door.store.folder, "looks_per_second = 5\nsmallest_face = 50\nliveness = false")
    give(hub, {"looks_per_second": 6, "smallest_face": 60, "camera.size": [640, 480]})
    give(hub, {"looks_per_second": 7}, "north")
    door.sync(), (south := new_door("south")).sync()
    north = load_settings(door.store.folder)
    assert (north.looks_per_second, north.smallest_face, north.liveness, north.camera.size) == (
        7,
        60,
        False,
        (640, 480),
    )
    assert load_settings(south.store.folder).looks_per_second == 6
    give(hub, {"smallest_face": None})
    door.sync()
    assert load_settings(door.store.folder).smallest_face == 50
    joining.leave(door.store, lose_hits=False)
    assert load_settings(door.store.folder).looks_per_second == 5


def test_the_hub_s_own_file_turns_expressions_off_by_stick_and_nothing_turns_them_on(hub, door, tmp_path):
    give(hub, {"expressions.enabled": True}, "north")
    site = Settings(timezone="Asia/Tokyo", expressions=ExpressionSettings(enabled=False))
    hub_stick.export_gallery(hub, "north", tmp_path / "stick", Default().version, site)
    stick.import_gallery(door.store, tmp_path / "stick", Default())
    now = load_settings(door.store.folder)
    assert (now.expressions.enabled, now.timezone) == (False, "Asia/Tokyo")
    add_settings(door.store.folder, "expressions.enabled = false")
    door.sync()
    assert not load_settings(door.store.folder).expressions.enabled


@on_both_databases
def test_the_hub_keeps_no_expression_from_a_door_that_has_not_yet_stopped_reading_them(hub, door):
    give(hub, OFF)
    for person in ["blue", *[None] * 5]:
        with_names = Settings(expressions=ExpressionSettings(keep_with_names=True))
        record(door.store, person, time.time() - 2 * HOUR, with_names, expression="sad")
    door.sync()
    assert (hub.db.count("expression_counts"), hub.db.column("select expression from hits")) == (0, [None])
    assert fleet.may_read_expressions(hub) == ["north"]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"looks_per_second": 1}, "greater than or equal to 4"),
        ({"livenes": False}, "did you mean 'liveness'"),
        ({"page.host": "0.0.0.0"}, "each door's settings file"),
        ({"webhook.url": "https://example.org"}, "each door's settings file"),
        ({"source": "0"}, "each door's settings file"),
        ({"sync.every_seconds": 3600}, "from 1 to 60"),
        ({"place": "Hall"}, "belongs to one door"),
        ({"change_threshold": float("nan")}, "change_threshold"),
    ],
)
def test_a_wrong_value_is_refused_at_the_hub_and_nothing_is_saved(hub, values, cause):
    with pytest.raises(SettingsError, match=cause):
        give(hub, {"smallest_face": 60} | values)
    assert fleet_settings.for_door(hub, Settings(), "") == {}


def test_each_default_is_read_back_from_its_text():
    for name in (name for name in FROM_HUB if value_of(Settings(), name) is not None):
        assert checked_value(name, from_text(name, as_text(value_of(Settings(), name)))) == value_of(Settings(), name)
    assert (from_text("place", "101"), from_text("expressions.flag", "sad, fear")) == ("101", ["sad", "fear"])


def test_a_door_leaves_out_what_it_does_not_know_or_may_not_take(tmp_path):
    sent(
        tmp_path, {"from.the.future": 1, "webhook.url": "https://example.org", "smallest_face": "x", "liveness": False}
    )
    assert load_settings(tmp_path) == Settings(liveness=False)
    (tmp_path / HUB_FILE).write_text("[1")
    assert load_settings(tmp_path) == Settings()


def test_settings_with_which_a_door_cannot_start_give_way_to_the_last_that_worked(data, monkeypatch):
    monkeypatch.setattr(settings_trial, "TRIAL_SECONDS", -1)
    sent(data, {"smallest_face": 60})
    assert one_start(data)[1].refused == []
    sent(data, {"smallest_face": 70, "camera.tuning": "missing.json"} | OFF)
    trial, _ = one_start(data)
    assert trial.wants_restart
    trial, running = one_start(data, trial.set_aside)
    assert [running.values[name] for name in ("smallest_face", "camera.tuning", *OFF)] == ["60", "", "false"]
    assert (trial.wants_restart, running.refused) == (False, ["smallest_face, camera.tuning: No such tuning file"])


def test_camera_settings_that_give_no_frames_are_given_up(data, monkeypatch):
    monkeypatch.setattr(settings_trial, "TRIAL_SECONDS", -1)
    sent(data, {"camera.frame_rate": 60})
    trial, _ = one_start(data, has_frames=False)
    assert (trial.wants_restart, SettingsTrial(data, None, trial.set_aside).settings) == (True, Settings())


def test_settings_that_crash_a_door_are_given_up_after_three_starts(tmp_path):
    sent(tmp_path, {"smallest_face": 20})
    assert [SettingsTrial(tmp_path).settings.smallest_face for _ in range(5)] == [20, 20, 20, None, None]
    sent(tmp_path, {"smallest_face": 30})
    assert SettingsTrial(tmp_path).settings.smallest_face == 30


def test_a_door_does_not_start_again_while_its_own_file_is_wrong(data):
    (trial := SettingsTrial(data)).watch(agent := Agent(data, trial.settings), is_live=True)
    sent(data, OFF)
    add_settings(data, "livenes = false")
    with agent.open() as store:
        agent.workers[0]._try(lambda: store)
    assert (agent.stop.is_set(), "no setting 'livenes'" in agent.workers[0].last_error) == (False, True)


def test_a_running_door_starts_again_with_new_settings_and_the_hub_shows_what_it_runs_with(cli, hub, door):
    add_settings(door.store.folder, "sync.every_seconds = 0.2")

    def settings_are(wanted):
        return door_status.listing(hub, Settings())[0].settings == wanted

    with Process(Cli(door.store.folder), "--port", 0, program=STAGED_DOOR) as running, Visitor(running.url) as monitor:
        eventually(lambda: settings_are("current"))
        cli("hub", "doors", "set", "expressions.enabled=false", "keep_hits_days=9")
        eventually(lambda: settings_are("current") and not fleet.may_read_expressions(hub))
        shown = {line["setting"]: line for line in cli.lines("hub", "doors", "settings", "--door", "north")}
        assert [shown["keep_hits_days"][column] for column in ("from_hub", "running")] == ["9", "9"]
        give(hub, {"keep_hits_days": None, "camera.tuning": "missing.json"})
        eventually(lambda: settings_are("refused"))
        eventually(lambda: "No such tuning file" in " ".join(door_status.listing(hub, Settings())[0].faults))
        assert doors.require(hub, "north").report.settings.values["keep_hits_days"] == "30"
        eventually(lambda: monitor.get("/healthz").status_code == 200)
        assert running.end() == 0
