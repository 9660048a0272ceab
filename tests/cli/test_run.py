import json
import socket

import pytest

from fanlight.capture.choose import open_source
from fanlight.core.settings import Settings
from fanlight.core.values import Box
from fanlight.demo.stage import stage
from rtsp_camera import RATE, rtsp_camera
from services import Process, Visitor
from support import Cli, eventually, save


def test_a_video_gives_the_same_passages_each_time(cli, clip, walks):
    found = cli.lines("run", "--source", clip, "--no-web")
    assert [passage["person"] for passage in found] == ["amber", None]
    for passage, walk in zip(found, walks, strict=True):
        assert list(passage) == [
            "person",
            "score",
            "frame",
            "box",
            "first_frame",
            "last_frame",
            "expression",
            "held",
            "entered",
        ]
        assert Box(*passage["box"]).overlap(walk.face(passage["frame"] / 20)) > 0.8
    assert cli.lines("run", "--source", clip, "--port", 0) == found
    assert [hit["person"] for hit in cli.lines("hits", "list")] == ["amber", "amber"]


def test_a_folder_of_frames_from_the_settings(cli, clip, tmp_path):
    with open_source(str(clip), Settings()) as video:
        for frame in video.looks(10):
            save(tmp_path / "frames" / f"{frame.index}.jpg", frame.load())
    (cli.data / "settings.toml").write_text(f'source = "{tmp_path / "frames"}"\nfolder_frame_rate = 10')
    assert [passage["person"] for passage in cli.lines("run", "--no-web")] == ["amber", None]


def test_a_network_camera_that_drops_out_ends_the_open_passage_but_not_the_run(cli, walks):
    with (
        rtsp_camera(stage(walks[:1], frame / RATE - 2) for frame in range(110)) as port,
        Process(cli, "run", "--source", f"rtsp://127.0.0.1:{port}/door", "--port", 0, "--json") as door,
        Visitor(door.url) as monitor,
    ):
        eventually(lambda: "stream" in (monitor.get("/healthz").json()["reason"] or ""))
        assert monitor.get("/healthz").status_code == 503
        eventually(lambda: door.output)
        assert door.end() == 0
        assert [json.loads(line)["person"] for line in door.output.splitlines()] == ["amber"]


def test_a_log_holds_no_names(cli, clip):
    done = cli("run", "--source", clip, "--no-web")
    assert "an enrolled person" in done.stdout
    assert "amber" not in done.stdout + done.stderr


def test_the_demo_names_on_its_page_and_sigterm_ends_the_open_passage(new_cli):
    with Process(new_cli, "demo", "--port", 0, "--json") as demo, Visitor(demo.url) as visitor:
        assert "Passages today" in visitor.get(demo.link).text

        def a_name():
            with visitor.stream("GET", "/live") as stream:
                views = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
                return next((face["name"] for view in views for face in view.get("faces", []) if face["name"]), None)

        name = eventually(a_name)
        assert demo.end() == 0
        assert name in [json.loads(line)["person"] for line in demo.output.splitlines()]
    assert not new_cli.data.exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "no such file"), (b"", "the file is empty"), (b"RIFF\0\0\0\0AVI " + bytes(999), "damaged, or not a video")],
)
def test_a_bad_video_gets_one_line_and_loses_nothing(cli, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "door.avi").write_bytes(content)
    assert cause in cli.failure("run", "--source", tmp_path / "door.avi")
    assert len(cli.lines("people", "list")) == 5


def test_a_video_cut_short_keeps_the_hits_before_the_cut(cli, clip, tmp_path):
    (tmp_path / "cut.mp4").write_bytes(clip.read_bytes()[: clip.stat().st_size * 3 // 4])
    assert "cut short" in cli.failure("run", "--source", tmp_path / "cut.mp4", "--no-web")
    assert [hit["person"] for hit in cli.lines("hits", "list")] == ["amber"]


@pytest.mark.parametrize(("source", "cause"), [("97", "No camera"), ("picamera", "picamera2"), ("ftp://x", "rtsp://")])
def test_no_camera_gets_one_line(cli, source, cause):
    assert cause in cli.failure("run", "--source", source)


def test_an_unusable_data_folder_gets_one_line(clip, tmp_path):
    (tmp_path / "file").write_text("mine")
    assert "it is a file" in Cli(tmp_path / "file").failure("run", "--source", clip)
    assert "Cannot write to the data folder" in Cli(tmp_path / "file" / "data").failure("run", "--source", clip)
    assert (tmp_path / "file").read_text() == "mine"


def test_a_wrong_setting_gets_one_line(cli, clip, tmp_path):
    (tmp_path / "s.toml").write_text("looks_per_second = 0")
    assert "looks_per_second" in cli.failure("run", "--source", clip, "--settings", tmp_path / "s.toml")
    assert "no such file" in cli.failure("run", "--source", clip, "--settings", tmp_path / "absent.toml")


def test_a_busy_port_gets_one_line(cli, clip):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in cli.failure("run", "--source", clip, "--port", taken.getsockname()[1])


def test_the_data_option_goes_before_or_after_the_verb(new_cli, data):
    assert new_cli.lines("--data", data, "people", "list") == new_cli.lines("people", "list", "--data", data) != []
