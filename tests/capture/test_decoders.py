"""Frames of an empty scene go undecoded, and no others."""

import itertools

import av
import numpy as np
import pytest

from fanlight.capture.decoders import MAX_SKIP_SECONDS, Decoder, SkippingDecoder

RATE = 25
WALL = np.random.default_rng(0).integers(90, 130, (48, 64, 3), dtype=np.uint8)


def packets(present, frames=150, gop=50, **options):
    """A wall, with something moving before it in the `present` frames. It ends on a key frame."""
    encoder, chance = av.CodecContext.create("libx264", "w"), np.random.default_rng(0)
    encoder.width, encoder.height, encoder.pix_fmt, encoder.framerate = 64, 48, "yuv420p", RATE
    encoder.options = {"tune": "zerolatency", "g": str(gop), "sc_threshold": "0", "crf": "15"} | options
    made = []
    for index in range(frames + 1):
        picture = WALL + chance.integers(0, 4, WALL.shape, dtype=np.uint8)
        if index in present:
            picture[:, 16:48] = chance.integers(180, 256, (48, 32, 3))
        made += encoder.encode(av.VideoFrame.from_ndarray(picture, "bgr24"))
    return made + encoder.encode()


def shows_somebody(picture):
    return picture.pixels.to_ndarray(format="gray").mean() > 140


def decoded(film, resting=range(1000), kind=SkippingDecoder):
    decoder, pictures = kind(av.CodecContext.create("h264", "r")), []
    for index, packet in enumerate(film):
        decoder.differs = (lambda a, b: shows_somebody(a) or shows_somebody(b)) if index in resting else None
        pictures += decoder.feed(packet)
    return pictures + list(decoder.flush())


def assert_nothing_is_lost(film, pictures):
    """Every frame has its place. Each is exactly what a plain decoder gives, unless both show the empty scene."""
    plain = decoded(film, kind=Decoder)
    assert [picture.stamp for picture in pictures] == pytest.approx([picture.stamp for picture in plain])
    for ours, real in zip(pictures, plain, strict=True):
        assert shows_somebody(ours) == shows_somebody(real)
        assert ours.is_repeat or np.array_equal(ours.pixels.to_ndarray(), real.pixels.to_ndarray())


@pytest.mark.parametrize(("gop", "skipped"), [(25, 0.96), (50, 0.7), (150, 0.23)])
def test_most_of_an_empty_scene_is_skipped_but_never_for_long(gop, skipped):
    pictures = decoded(film := packets((), gop=gop))
    assert_nothing_is_lost(film, pictures)
    runs = [len(list(run)) for is_repeat, run in itertools.groupby(each.is_repeat for each in pictures) if is_repeat]
    assert sum(runs) / 150 == pytest.approx(skipped, abs=0.02)
    assert max(runs) <= MAX_SKIP_SECONDS * RATE + 1


@pytest.mark.parametrize("present", [range(52, 58), range(70, 80), range(95, 103), range(100, 101), range(60, 140)])
def test_whoever_comes_between_two_key_frames_or_across_one_is_decoded(present):
    assert_nothing_is_lost(film := packets(present, crf="23"), decoded(film))


def test_what_was_held_back_comes_at_once_when_the_scene_is_no_longer_empty():
    pictures = decoded(film := packets(range(90, 151)), resting=range(95))
    assert_nothing_is_lost(film, pictures)
    assert [picture.is_backlog for picture in pictures[90:97]] == [True] * 5 + [False] * 2


@pytest.mark.parametrize("options", [{"tune": "film", "bf": "2", "b_strategy": "0"}, {"intra-refresh": "1"}])
def test_a_stream_that_cannot_be_restarted_at_its_key_frames_is_decoded_whole(options):
    pictures = decoded(film := packets((), **options))
    assert_nothing_is_lost(film, pictures)
    assert not any(picture.is_repeat for picture in pictures)
