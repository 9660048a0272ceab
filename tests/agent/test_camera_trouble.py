"""Cameras with bad habits or badly mounted, through the whole agent."""

import cv2
import numpy as np
import pytest

from fanlight.agent import picture
from fanlight.agent.agent import Agent
from fanlight.agent.pace import Pace
from fanlight.capture.fake import FakeCamera
from fanlight.capture.source import Frame
from fanlight.capture.stream import Stream
from fanlight.core.errors import SourceError
from fanlight.core.settings import CameraSettings, Settings, SyncSettings
from fanlight.demo.stage import Walk, stage
from fanlight.hub import door_status
from fanlight.hub.hub import Hub
from fanlight.store import accounts
from fanlight_web.server import serve
from rtsp_camera import RATE, rtsp_camera
from services import PASSWORD, Visitor, join, running
from support import eventually, passages

HALL, WALK = stage([], 0), [Walk("blue", 0.5, 3)]


@pytest.mark.parametrize("sizes", [((800, 600), (400, 300)), ((480, 360), (1280, 960)), ((1600, 1200), (704, 576))])
@pytest.mark.parametrize("moment", [2.2, 3])
def test_a_change_of_size_in_mid_walk_makes_one_hit_with_its_box_in_the_frames_own_pixels(data, sizes, moment):
    (found,) = passages(data, lambda time: cv2.resize(stage(WALK, time), sizes[time >= moment]), 5)
    (width, height), (x, y) = sizes[found.frame / 30 >= moment], WALK[0].face(found.frame / 30).centre
    assert found.person == "blue"
    assert found.box.centre == pytest.approx((x * width / 800, y * height / 600), abs=height / 30)


@pytest.mark.parametrize(
    ("image", "fault", "status", "metric"),
    [(HALL * 0, "dark", 200, 1), (HALL * 0 + 180, "covered", 503, 0), (HALL, "frozen", 503, 0)],
    ids=["dark", "covered", "frozen"],
)
def test_a_blind_camera_is_a_fault_everywhere_but_darkness_raises_no_alarm(
    data, tmp_path, monkeypatch, image, fault, status, metric
):
    monkeypatch.setattr(picture, "FROZEN_SECONDS", 1)
    monkeypatch.setattr(picture, "CHECK_SECONDS", 0.1)
    shown, words = [image], picture.DESCRIPTIONS[fault]
    with serve(hub := Hub(data, Settings()), 0) as centre, hub.open() as hub_store:
        join(data, tmp_path / "north", centre.url)
        agent = Agent(tmp_path / "north", Settings(sync=SyncSettings(every_seconds=0.2)))
        with (
            serve(agent, 0) as site,
            running(agent, lambda time: shown[0] if shown else stage([], time)),
            Visitor(site.url) as monitor,
        ):
            answer = eventually(lambda: (each := monitor.get("/healthz")).json()["picture"] and each)
            assert (answer.status_code, answer.json()) == (status, {"ok": False, "reason": words, "picture": fault})
            metrics = monitor.get("/metrics").text
            assert f'fanlight_check_ok{{check="camera"}} {metric}' in metrics
            assert f"fanlight_picture_dark {metric}" in metrics
            eventually(lambda: f"Camera: {words}." in door_status.listing(hub_store, Settings())[0].faults)
            assert agent.frame_stats.is_alive()
            shown.clear()
            eventually(lambda: agent.frame_stats.blind() is None and monitor.get("/healthz").json()["ok"])


def advised(data, scene, seconds=9, **settings):
    """The agent, after it has watched a live scene; but quicker."""

    class Camera(FakeCamera):
        def frames(self):
            return FakeCamera(scene, 8, seconds, live=False).frames()

    (agent := Agent(data, Settings(**settings))).run(Camera(scene), print)
    return agent


def advice(agent):
    return " ".join(check.text for check in agent.advisor.checks() if not check.ok)


@pytest.mark.parametrize(("quarters", "rotation", "wanted"), [(1, 0, 90), (3, 0, 270), (2, 0, 180), (3, 90, 0)])
def test_a_camera_that_is_not_upright_is_told_its_rotation(data, quarters, rotation, wanted):
    scene = lambda time: np.rot90(stage(WALK, time % 4.5), quarters).copy()  # noqa: E731
    assert f"Set camera.rotation to {wanted}," in advice(advised(data, scene, camera=CameraSettings(rotation=rotation)))


def test_faces_that_are_too_small_to_count_are_told_and_forgotten_after_a_move(data):
    agent = advised(data, lambda time: stage([Walk("blue", 0.5, 3, heights=(20, 30))], time % 4.5))
    with agent.open() as store:
        accounts.add(store, "admin", "admin", PASSWORD)
    with serve(agent, 0) as site, Visitor(site.url) as admin:
        admin.sign_in("admin")
        assert "Faces are too small to count" in admin.get("/set-up").text
        assert "So far: 0" in admin.submit("/set-up/advice").text


def test_movement_without_a_face_is_told(data):
    def trolley(time):
        return cv2.rectangle(stage([], time), (round(80 * time), 300), (round(80 * time) + 90, 500), (30, 60, 200), -1)

    assert "no face counts" in advice(advised(data, trolley))


def test_a_clock_in_the_picture_and_fading_light_are_not_movement(data):
    def scene(time):
        hall = cv2.convertScaleAbs(stage([], time), alpha=1.3 - 0.05 * time)
        return cv2.putText(hall, f"08:15:{time:02.0f}", (20, 40), 0, 1, (255, 255, 255), 2)

    assert advised(data, scene).advisor.checks() == []


@pytest.mark.parametrize("light", [1, 0.2])
def test_a_stream_is_woken_by_somebody_far_off_but_not_from_outside_the_zone(light):
    empty, far = (Frame.of(0, 0, cv2.convertScaleAbs(stage(WALK, time), alpha=light)) for time in (0, 0.6))
    assert Pace(Settings()).differs(None, empty, far)
    assert not Pace(Settings()).differs([[0, 0], [0.3, 0], [0.3, 1], [0, 1]], empty, far)


def test_a_good_walk_gets_no_complaint_and_three_get_advice_until_it_is_restarted(data):
    assert advised(data, lambda time: stage(WALK, time)).advisor.checks() == []
    walks = [Walk(role, 0.5 + 3 * number, 2.5) for number, role in enumerate(["amber", "blue", "olive"])]
    advisor = advised(data, lambda time: stage(walks, time), 10).advisor
    assert [check.name for check in advisor.checks()] == ["Face size", "Blur", "Light"]
    advisor.restart()
    assert (advisor.passages, advisor.checks()) == (0, [])


def test_somebody_who_walks_in_while_a_stream_rests_is_named(data):
    agent, found, repeats = Agent(data, Settings()), [], []
    film = (stage([Walk("blue", 3, 2)], frame / RATE) for frame in range(5 * RATE))
    with rtsp_camera(film) as port, Stream(f"rtsp://127.0.0.1:{port}/door", CameraSettings()) as source:
        frames = source.frames
        source.frames = lambda: (repeats.append(frame.is_repeat) or frame for frame in frames())
        with pytest.raises(SourceError, match="Cannot go on reading"):
            agent.run(source, found.append)
    assert ([passage.person for passage in found], any(repeats)) == (["blue"], True)
