"""Network cameras as they come: their passwords, MJPEG and TLS, against real servers on loopback."""

import itertools
import ssl
import threading

import av
import numpy as np
import pytest

from authorities import certificate, issued, presenting
from fanlight.capture.address import Address
from fanlight.capture.choose import open_source
from fanlight.capture.stream import Stream, _tls_options
from fanlight.core.errors import FanlightError
from fanlight.core.settings import CameraSettings, Settings
from rtsp_camera import PART, mjpeg_camera, rtsp_camera

BLUE = np.full((96, 128, 3), (200, 40, 10), np.uint8)
RED, FILM = BLUE[..., ::-1].copy(), [BLUE] * 600
CAMERAS = {"rtsp": rtsp_camera, "http": mjpeg_camera}


def plays(address, **settings):
    with Stream(address, CameraSettings(**settings)) as stream:
        return next(stream.frames()).load().mean((0, 1)) == pytest.approx(BLUE[0, 0], abs=4)


def failure(address, **settings):
    with pytest.raises(FanlightError) as raised:
        open_source(address, Settings(camera=CameraSettings(**settings)))
    assert raised.value.__cause__ is None or "camera.certificate" in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize("password", ["Door#99", "Door?99", "Door/99", "Door@99", "12#34", "D@or#9", "Dör 9:[9]"])
def test_a_password_with_reserved_characters_opens_as_it_is_written(password):
    with mjpeg_camera(FILM, sign_in=f"porter:{password}") as port:
        assert plays(f"http://porter:{password}@127.0.0.1:{port}/door?channel=1")


@pytest.mark.parametrize("scheme", CAMERAS)
def test_a_password_opens_escaped_or_from_its_own_setting(scheme):
    with CAMERAS[scheme](FILM, FILM, sign_in="p@rter:1/2?#@%41+ é") as port:
        assert plays(f"{scheme}://p%40rter:1%2F2%3F%23%40%2541+%20é@127.0.0.1:{port}/door")
        assert plays(f"{scheme}://127.0.0.1:{port}/door", username="p@rter", password="1/2?#@%41+ é")
        assert not Address.parse(f"{scheme}://127.0.0.1:{port}/door", CameraSettings()).hint


@pytest.mark.parametrize("scheme", CAMERAS)
@pytest.mark.parametrize(
    "address",
    [
        "porter:Hunter@2@{}/door?token=Secret",
        "porter:Hunter#Secret@{}/door",
        "{}/user=porter_password=Hunter_Secret",
        "{}/user=admin&password=Hunter@Secret99",
        "{}?Hunter=Secret",
    ],
)
def test_a_refused_password_is_not_repeated(scheme, address):
    with CAMERAS[scheme](FILM, sign_in="porter:another") as port:
        words = failure(f"{scheme}://" + address.format(f"127.0.0.1:{port}"))
    assert "401" in words
    assert "camera.password" in words
    assert "hunter" not in words.lower()
    assert "secret" not in words.lower()


@pytest.mark.parametrize(
    ("address", "remedy"),
    [
        ("rtsp://porter:Hunter/2@Secret@127.0.0.1/door", "camera.password"),
        ("rtsp://porter:Hunter", "HOST:PORT"),
        ("rtsp://127.0.0.1:55x/user=admin&password=Hunter@Secret99", "HOST:PORT"),
        ("rtsp://127.0.0.1;password=Hunter", "HOST:PORT"),
        (f"rtsp://porter:{'Hunter' * 30}@127.0.0.1", "too long"),
        ("rtsp:/porter:Hunter@127.0.0.1/door", "starts with rtsp"),
        ("porter:Hunter@127.0.0.1/door", "starts with rtsp"),
        ("127.0.0.1/user=admin&password=Hunter", "starts with rtsp"),
        ("rtmp://porter:Hunter@127.0.0.1/door", "starts with rtsp"),
    ],
)
def test_an_address_that_cannot_be_read_says_what_to_change_and_nothing_secret(address, remedy):
    assert remedy in (words := failure(address))
    assert "Hunter" not in words
    assert "Secret" not in words


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("RTSP://porter:Hunter@door.test:8554/a", "the stream rtsp://door.test:8554"),
        ("rtsp://[::1]/a", "the stream rtsp://[::1]"),
        ("rtsp://door.test/user=admin&password=Hunter@Secret99", "the stream rtsp://door.test"),
        ("rtsp://porter:1234/Secret@door.test/a", "the stream"),
        ("rtsp://porter:Hunter@Secret/2@door.test/a", "the stream"),
    ],
)
def test_the_host_is_named_unless_it_may_be_part_of_a_password(address, name):
    parsed = Address.parse(address, CameraSettings())
    assert (parsed.name, "camera.password" in parsed.hint) == (name, name == "the stream")


@pytest.mark.parametrize(
    "part",
    [
        PART,
        b"--frame\r\nContent-Type: image/jpeg\r\n\r\nJPEG\r\n",
        b"\r\n--frame\r\nContent-Type: image/jpeg\r\nContent-Length: LENGTH\r\nX-Timestamp: 1.5\r\n\r\nJPEG",
        b"Content-Type: image/jpeg\r\nContent-Length: LENGTH\r\n\r\nJPEG\r\n--frame\r\n",
        b"--frame\nContent-type: image/jpeg\n\nJPEG\n",
        b"frame\r\nContent-Type: image/jpeg\r\nContent-Length: LENGTH\r\n\r\nJPEG\r\n",
    ],
    ids=["usual", "no length", "blank line first", "boundary last", "bare line feeds", "no dashes"],
)
def test_mjpeg_plays_however_it_is_wrapped_and_is_reconnected(part):
    with (
        mjpeg_camera([BLUE] * 10, [RED] * 600, part=part) as port,
        open_source(f"http://127.0.0.1:{port}/video", Settings()) as source,
    ):
        (giving_up := threading.Timer(60, source.interrupt)).start()
        seen = list(itertools.takewhile(lambda frame: frame.load()[..., 2].mean() < 150, source.frames()))
        giving_up.cancel()
        assert (source.last_error, source.interrupted) == (None, False)
    assert seen[0].load().mean((0, 1)) == pytest.approx(BLUE[0, 0], abs=4)


def test_slow_mjpeg_is_timed_by_its_arrival():
    with mjpeg_camera(FILM, rate=4) as port, Stream(f"http://127.0.0.1:{port}", CameraSettings()) as stream:
        first, *_, last = itertools.islice(stream.frames(), 9)
    assert last.time - first.time > 0.6  # FFmpeg's own stamps span 0.32 seconds


@pytest.mark.parametrize(
    ("kind", "part"), [("text/html", b"<html>Sign in</html>"), ("image/jpeg\r\nContent-Length: 800", b"JPEG")]
)
def test_a_cameras_page_or_snapshot_is_told_from_its_stream(kind, part):
    with mjpeg_camera([BLUE], kind=kind, part=part) as port:
        assert "not MJPEG" in failure(f"http://127.0.0.1:{port}/")


@pytest.mark.parametrize("scheme", CAMERAS)
@pytest.mark.parametrize("names", [[], ["subjectAltName=IP:192.0.2.64"], ["subjectAltName=DNS:camera.test"]])
def test_a_self_signed_camera_opens_only_with_its_own_certificate_whatever_that_names(tmp_path, scheme, names):
    own, other = certificate(tmp_path, "IP Camera", *names), certificate(tmp_path, "other")
    with CAMERAS[scheme](FILM, tls=presenting(own)) as port:
        address = f"{scheme}s://127.0.0.1:{port}/door"
        assert "not trusted (self-signed certificate). Set camera.certificate" in failure(address)
        assert "not trusted" in failure(address, certificate=str(other))
        assert plays(address, certificate=str(own))


@pytest.mark.parametrize("scheme", CAMERAS)
def test_a_home_made_authority_vouches_for_the_right_host_only(tmp_path, monkeypatch, scheme):
    authority = certificate(tmp_path, "authority")
    with CAMERAS[scheme](FILM, tls=presenting(issued(authority, "IP:192.0.2.64"))) as port:
        assert "mismatch" in failure(f"{scheme}s://127.0.0.1:{port}", certificate=str(authority))
    with CAMERAS[scheme](FILM, FILM, FILM, tls=presenting(own := issued(authority))) as port:
        assert plays(f"{scheme}s://127.0.0.1:{port}", certificate=str(authority))
        assert plays(f"{scheme}s://127.0.0.1:{port}", certificate=str(own))
        monkeypatch.setenv(ssl.get_default_verify_paths().openssl_cafile_env, str(authority))
        assert plays(f"{scheme}s://127.0.0.1:{port}")


@pytest.mark.parametrize("scheme", CAMERAS)
def test_the_connection_that_carries_the_pictures_is_itself_verified(tmp_path, scheme):
    own, other = certificate(tmp_path, "camera"), certificate(tmp_path, "other")
    with CAMERAS[scheme](FILM, tls=presenting(own)) as port:
        address = Address.parse(f"{scheme}s://127.0.0.1:{port}", CameraSettings())
        options = _tls_options(address, str(own)) | {"ca_file": str(other)}
        with pytest.raises(av.FFmpegError, match="Input/output"):
            av.open(address.url, options=options, timeout=10)


def test_a_certificate_file_that_is_missing_or_wrong_is_named(tmp_path):
    (tmp_path / "notes.txt").write_text("not a certificate")
    with rtsp_camera(FILM) as port:
        assert "no such file" in failure(f"rtsps://127.0.0.1:{port}", certificate=str(tmp_path / "absent.pem"))
        assert "PEM" in failure(f"rtsps://127.0.0.1:{port}", certificate=str(tmp_path / "notes.txt"))
