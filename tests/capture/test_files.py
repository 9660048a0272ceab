import numpy as np
import pytest

from fanlight.capture.choose import open_source
from fanlight.capture.fake import FakeCamera
from fanlight.core.errors import SourceError
from fanlight.core.settings import CameraSettings, Settings
from support import SHARED, needs_shared, save, write_video


def ramp(count):
    """Frames whose brightness tells their number, with noise to give each some bytes."""
    noise = np.random.default_rng(0).integers(0, 9, (count, 48, 64, 3), dtype=np.uint8)
    return [picture + np.uint8(20 + 2 * number) for number, picture in enumerate(noise)]


def read(path, **camera):
    with open_source(str(path), Settings(folder_frame_rate=10, camera=CameraSettings(**camera))) as source:
        return [(frame.index, frame.time, frame.load()) for frame in source.frames()]


@pytest.mark.parametrize("name", ["door.mp4", "door.avi", "door.mkv", "door.ts", "concat:a|b.mov"])
def test_a_video_gives_every_frame_with_its_time(tmp_path, name):
    indices, times, images = zip(*read(write_video(tmp_path / name, ramp(60))), strict=True)
    assert indices == tuple(range(60))
    assert times == pytest.approx(np.arange(60) / 20, abs=0.002)
    assert [image.mean() for image in images] == pytest.approx([24 + 2 * number for number in range(60)], abs=3)


def test_a_phone_video_is_turned_upright(tmp_path):
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:, :8] = 255
    image = read(write_video(tmp_path / "phone.mp4", [picture] * 3, rotation=-90))[0][2]
    assert image.shape == (64, 48, 3)
    assert image[:6].min() > 200


@pytest.mark.parametrize(
    ("written", "setting", "shape"),
    [
        ({"pixel_aspect": 2}, None, (48, 128)),
        ({"pixel_aspect": 0.5}, None, (96, 64)),
        ({"pixel_aspect": 2, "rotation": 90}, None, (128, 48)),
        ({"pixel_aspect": 100}, None, (48, 64)),
        ({}, (8, 3), (48, 128)),
        ({"pixel_aspect": 0.5}, (8, 3), (48, 128)),
    ],
)
def test_pixels_are_made_square_as_the_setting_or_else_the_video_says(tmp_path, written, setting, shape):
    video = write_video(tmp_path / "door.mp4", ramp(2), **written)
    assert read(video, aspect_ratio=setting)[0][2].shape[:2] == shape


@needs_shared
def test_a_half_width_recording_names_as_many_as_the_stretched_clip(new_cli):
    new_cli("enroll", SHARED / "data/door/portraits", "--consent", "test form")
    found = new_cli.lines("run", "--source", SHARED / "data/reported/half-width.mp4", "--no-web")
    assert len(found) >= 10
    assert len({passage["person"] for passage in found} - {None}) >= 8


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv"])
def test_a_video_that_was_cut_short_gives_what_it_has_and_then_says_so(tmp_path, suffix):
    video = write_video(
        tmp_path / f"door{suffix}", ramp(100), **({"movflags": "faststart"} if suffix == ".mp4" else {})
    )
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    frames = []
    with open_source(str(video), Settings()) as source, pytest.raises(SourceError, match="damaged or cut short"):
        frames.extend(source.frames())
    assert len(frames) > 20


@pytest.mark.parametrize("suffix", [".mp4", ".avi"])
def test_random_damage_is_never_worse_than_an_error(tmp_path, suffix):
    whole, rng, outcomes = (
        write_video(tmp_path / f"whole{suffix}", ramp(20)).read_bytes(),
        np.random.default_rng(0),
        set(),
    )
    for _ in range(60):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[rng.integers(len(whole), size=rng.choice([3, 300]))] = rng.integers(256)
        (tmp_path / f"damaged{suffix}").write_bytes(damaged.tobytes())
        try:
            outcomes.add(bool(read(tmp_path / f"damaged{suffix}")))
        except SourceError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_a_folder_is_read_in_the_order_of_its_numbers(tmp_path):
    for number, picture in enumerate(ramp(12)):
        save(tmp_path / f"frame{number}.png", picture)
    (tmp_path / "._frame1.png").write_bytes(b"what a Mac leaves")
    (tmp_path / "notes.txt").write_text("not a frame")
    assert [(time, round(image.mean())) for _, time, image in read(tmp_path)] == [
        (n / 10, 24 + 2 * n) for n in range(12)
    ]


@pytest.mark.parametrize(("rate", "looks"), [(30, 100), (25, 100), (29.97, 100), (12.5, 100), (5, 50)])
def test_frames_are_thinned_to_the_wanted_rate(rate, looks):
    assert len(list(FakeCamera(np.zeros, rate, seconds=10, live=False).looks(10))) == pytest.approx(looks, abs=1)


def test_tags_that_are_not_utf_8_do_no_harm(tmp_path):
    video = write_video(tmp_path / "door.avi", [np.zeros((96, 128, 3), np.uint8)] * 3)
    assert b"Lavf" in video.read_bytes()
    video.write_bytes(video.read_bytes().replace(b"Lavf", b"Caf\xe9"))
    with open_source(str(video), Settings()) as source:
        assert len(list(source.frames())) == 3
