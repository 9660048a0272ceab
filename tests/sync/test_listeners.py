"""A real Mosquitto, and a real web server."""

import base64
import getpass
import json
import queue
import shutil
import socket
import subprocess
import threading
from contextlib import closing, contextmanager
from dataclasses import astuple, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import standardwebhooks
from paho.mqtt.client import CallbackAPIVersion, Client

from authorities import certificate, issued, presenting
from college import College, StillClock, moment
from crowds import record
from fanlight.core.clock import iso_time
from fanlight.core.errors import SyncError
from fanlight.core.settings import AttendanceSettings, MqttSettings, Settings, WebhookSettings
from fanlight.gallery import corrections, erasure
from fanlight.hub import fleet, ingest
from fanlight.store import doors, outbox, people
from fanlight.store.database import Store
from fanlight.sync import uploads
from fanlight.sync.listeners import Listener
from fanlight.sync.mqtt import Broker
from fanlight.sync.webhook import Webhook
from services import free_port
from support import eventually

SECRET = "whsec_dGhlIHNlY3JldCBvZiB0aGVzZSB0ZXN0cw=="
EVENT = {"event_type": "door_back", "id": "5f0c", "door": "Zoë"}


@contextmanager
def mosquitto(port, configuration=None):
    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = [
        shutil.which("mosquitto") or "/usr/sbin/mosquitto",
        *(["-c", configuration] if configuration else ["-p", str(port)]),
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as broker:
        try:
            eventually(is_up)
            yield
        finally:
            broker.kill()


@contextmanager
def subscribed(port):
    """Yields the client, and a function that gives the next message whose topic ends so."""
    client, messages, ready = Client(CallbackAPIVersion.VERSION2), queue.Queue(), threading.Event()
    client.on_message, client.on_subscribe = lambda _, __, message: messages.put(message), lambda *_: ready.set()
    client.connect("127.0.0.1", port)
    client.subscribe("#", 1)
    client.loop_start()
    assert ready.wait(30)
    yield (
        client,
        lambda end: next(each for each in iter(lambda: messages.get(timeout=30), None) if each.topic.endswith(end)),
    )
    client.disconnect()
    client.loop_stop()


def test_a_door_announces_itself_and_publishes_hits_but_retains_none(cli, clip):
    (cli.data / "settings.toml").write_text(
        f'[mqtt]\nhost = "127.0.0.1"\nport = {(port := free_port())}\nname = "Gate #1/+"'
    )
    with mosquitto(port):
        with subscribed(port) as (_, next_message):
            cli("run", "--source", clip, "--no-web")
            config, event = next_message("/config"), next_message("/event")
        discovery, hit = json.loads(config.payload), json.loads(event.payload)
        assert config.topic.startswith("homeassistant/device/fanlight_Gate_1_")
        assert (discovery["components"]["event"]["state_topic"], discovery["device"]["name"]) == (
            event.topic,
            "Gate #1/+",
        )
        assert (hit["event_type"], hit["person"], hit["id"]) == ("hit", "amber", cli.lines("hits", "list")[0]["id"])
        with subscribed(port) as (client, next_message):
            client.publish("last", "")
            kept = []
            while (message := next_message("")).topic != "last":
                kept.append(message)
    assert {message.topic for message in kept} == {config.topic, discovery["availability_topic"]}
    assert b"offline" in [message.payload for message in kept]


def test_hits_wait_for_the_broker_less_those_erased_and_home_assistant_is_told_again(data):
    settings = Settings(mqtt=MqttSettings("127.0.0.1", port := free_port()))
    listener = Listener("mqtt", settings, "north")
    with Store(data) as store:
        for person in ("blue", "plum"):
            record(store, person, settings=settings)
        with pytest.raises(SyncError, match="Cannot reach the broker"):
            listener.round(store)
        erasure.erase(store, ["blue"])
        with mosquitto(port), subscribed(port) as (client, next_message):
            listener.round(store)
            assert json.loads(next_message("/event").payload)["person"] == "plum"
            client.publish("homeassistant/status", "online")
            assert next_message("/config").topic == "homeassistant/device/fanlight_north/config"
            listener.close()
        assert store.db.count("outbox") == 0


def test_events_wait_in_order_while_nobody_is_subscribed(data):
    settings = Settings(mqtt=MqttSettings("127.0.0.1", port := free_port()))
    with Store(data) as store, mosquitto(port), closing(Listener("mqtt", settings, "north")) as listener:
        for person in ("blue", "plum"):
            record(store, person, settings=settings)
        with pytest.raises(SyncError, match="Nobody is subscribed"):
            listener.round(store)
        with subscribed(port) as (_, next_message):
            listener.round(store)
            assert [json.loads(next_message("/event").payload)["person"] for _ in range(2)] == ["blue", "plum"]
        assert outbox.backlog(store, "mqtt").waiting == 0


def test_a_broker_is_trusted_by_a_home_made_authority_and_otherwise_says_why_not(tmp_path):
    own, port = issued(authority := certificate(tmp_path, "authority")), free_port()
    lines = [f"listener {port} 127.0.0.1", f"certfile {own}", f"keyfile {own.with_suffix('.key')}"]
    (tmp_path / "broker.conf").write_text("\n".join([f"user {getpass.getuser()}", "allow_anonymous true", *lines]))
    settings = MqttSettings("127.0.0.1", port, tls=True)
    with mosquitto(port, tmp_path / "broker.conf"):
        with pytest.raises(SyncError, match="not trusted .unable to get local issuer.*Set mqtt.ca"):
            Broker(settings, "north").connect()
        with closing(Broker(replace(settings, ca=str(authority)), "north")) as broker:
            broker.connect()
            with pytest.raises(SyncError, match="Nobody is subscribed"):
                broker.send(EVENT)


@contextmanager
def receiver(status_for, secret=SECRET, key=SECRET, tls=None):
    """Yields the settings that point at it, and the events that it has taken. Its library is given `key`."""
    taken = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            try:
                status = status_for(event := standardwebhooks.Webhook(key).verify(body, dict(self.headers)))
            except standardwebhooks.WebhookVerificationError:
                status = 401
            taken.extend([event] if status == 204 else [])
            self.send_response(status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield Settings(webhook=WebhookSettings(url, secret)), taken
        finally:
            server.shutdown()


def test_a_webhook_gets_signed_events_and_one_that_it_chokes_on_holds_up_no_other(data):
    with (
        receiver(lambda event: {"amber": 500, "coral": 422}.get(event.get("person"), 204)) as (settings, taken),
        Store(data) as store,
    ):
        people.rename(store, "blue", "name", 'Zoë"')
        for person in ("amber", "coral", "blue"):
            record(store, person, settings=settings)
        listener = Listener("webhook", settings, "north")
        for _ in range(2):
            with pytest.raises(SyncError, match="status 500"):
                listener.round(store)
        assert ([event["name"] for event in taken], astuple(outbox.backlog(store, "webhook"))[:2]) == (['Zoë"'], (1, 1))
        erasure.erase(store, ["amber"])
        corrections.reject(store, taken[0]["id"], settings.listeners)
        listener.round(store)
        assert (taken[1]["event_type"], taken[1]["id"]) == ("withdrawn", taken[0]["id"])


@pytest.mark.parametrize(
    ("secret", "key"),
    [
        *[(secret, secret) for secret in (SECRET, SECRET[6:], "0123456789abcdef" * 4, "sixteen letters or more")],
        *[
            (secret, secret.encode())
            for secret in ("seventeen letters!!!x", "pass phrase with ë in it", "!?-_.,;:!?-_abcd")
        ],
        ("whsec_" + base64.b64encode(b"an old receiver's secret").decode(), b"an old receiver's secret"),
    ],
)
def test_the_standard_library_accepts_the_signature_or_else_takes_the_secret_as_bytes(secret, key):
    with receiver(lambda _: 204, secret, key) as (settings, taken), closing(Webhook(settings.webhook)) as webhook:
        webhook.send(EVENT)
    assert taken == [EVENT]


def test_a_receiver_is_trusted_by_a_home_made_authority_and_otherwise_says_why_not(tmp_path, monkeypatch):
    authority = certificate(tmp_path, "authority")
    with receiver(lambda _: 204, tls=presenting(issued(authority))) as (settings, taken):
        with pytest.raises(SyncError, match="not trusted .unable to get local issuer.*Set webhook.ca"):
            Webhook(settings.webhook).send(EVENT)
        Webhook(replace(settings.webhook, ca=str(authority))).send(EVENT)
        monkeypatch.setenv("SSL_CERT_FILE", str(authority))  # as if it were among the system's
        Webhook(settings.webhook).send(EVENT)
    assert taken == [EVENT] * 2


def test_a_damaged_record_holds_up_no_other_event(data):
    with receiver(lambda _: 204) as (settings, taken), Store(data) as store:
        for person in ("amber", "blue"):
            record(store, person, settings=settings)
        store.db.execute("update outbox set record = 'not json' where sequence = 1")
        (listener := Listener("webhook", settings, "north")).round(store)
        assert [event["person"] for event in taken] == ["blue"]
        assert "damaged" in listener.check(store).text


def test_a_hub_passes_on_its_doors_hits_once_and_its_alerts(hub, door):
    record(door.store, "blue")
    with receiver(lambda _: 204) as (settings, taken):
        for _ in range(2):
            ingest.take(hub, doors.require(hub, "north"), uploads.of_outbox(door.store)[0], settings)
        hub.db.execute("update doors set last_contact = last_contact - 601, invited_at = 0, added_at = 0")
        fleet.raise_alerts(hub, settings)
        Listener("webhook", settings, "hub").round(hub)
    assert [(event["event_type"], event["door"]) for event in taken] == [("hit", "north"), ("door_silent", "north")]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (f'url = "http://hooks.example.org"\nsecret = "{SECRET}"', "https://"),
        ('url = "https://hooks.example.org"', "secret"),
    ],
)
def test_a_webhook_without_tls_or_a_secret_is_refused(cli, clip, table, cause):
    (cli.data / "settings.toml").write_text(f"[webhook]\n{table}")
    assert cause in cli.failure("run", "--source", clip, "--no-web")


def test_a_mark_reaches_a_webhook_also_for_someone_who_refused_the_camera(data):
    with receiver(lambda _: 204) as (settings, taken), Store(data, StillClock(moment("03-01 09:10"))) as store:
        college = College(store, replace(settings, attendance=AttendanceSettings(events=True))).with_classes()
        college.mark("Maths", None, "di", "late")
        with closing(Listener("webhook", settings, "hub")) as listener:
            listener.round(store)
    (event,) = taken
    assert event | {"id": ""} == {
        **{"event_type": "mark", "id": "", "time": iso_time(moment("03-01 09:10")), "class": "Maths"},
        **{"start": iso_time(moment("03-01 09:00")), "person": "di", "name": "Di Refuser"},
        **{"mark": "late", "by_staff": True},
    }
