"""Publishes events to an MQTT broker, and announces them to Home Assistant."""

import hashlib
import json
import queue
import re
from importlib.metadata import version
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from fanlight.core.addresses import is_loopback
from fanlight.core.errors import SyncError, UnreachableError
from fanlight.core.settings import MqttSettings
from fanlight.core.trust import client_context, distrust

TIMEOUT = 10
NO_SUBSCRIBERS = 16  # MQTT counts this reason code as a success, but the broker has dropped the message
EVENT_TYPES = ["hit", "withdrawn", "door_silent", "door_back", "mark"]


def slug(name: str) -> str:
    """A name made safe for a topic and a discovery id. Names that differ only in what is taken out stay apart."""
    plain = re.sub("[^a-zA-Z0-9_-]+", "_", name)
    return plain if plain == name else f"{plain}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"


class Broker:
    """Sends events to an MQTT broker, one at a time, and fails unless a subscriber will get each."""

    def __init__(self, settings: MqttSettings, own_name: str) -> None:
        self._settings, self._name = settings, settings.name or own_name
        self._topic = f"fanlight/{slug(self._name)}"
        self._client: Client | None = None
        self._answers = queue.SimpleQueue[tuple[int, ReasonCode]]()

    def connect(self) -> None:
        """Connect and announce the device, unless the connection still stands."""
        if self._client and self._client.is_connected():
            return
        self.close()
        # Never left to reconnect by itself: it would resend from memory what may since have been erased.
        client = self._client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5, reconnect_on_failure=False)
        settings, host = self._settings, self._settings.host or ""
        answers = self._answers = queue.SimpleQueue()
        client.on_connect = lambda _, __, flags, code, ___: answers.put((0, code))
        client.on_publish = lambda _, __, number, code, ___: answers.put((number, code))
        client.on_message = self._hear
        client.username_pw_set(settings.username, settings.password)
        client.will_set(f"{self._topic}/status", "offline", 1, retain=True)
        tls = not is_loopback(host) if settings.tls is None else settings.tls
        try:
            if tls:
                client.tls_set_context(client_context(settings.ca, "mqtt.ca"))
            client.connect(host, settings.port or (8883 if tls else 1883))
        except (OSError, ValueError) as error:
            cause = distrust(error, "mqtt.ca") or error
            raise SyncError(f"Cannot reach the broker{' over TLS' if tls else ''}: {cause}") from error
        client.loop_start()
        self._await(0)
        client.subscribe("homeassistant/status")
        self._announce(client)

    def _hear(self, client: Client, _: object, message: MQTTMessage) -> None:
        if message.payload == b"online":  # Home Assistant has started again
            self._announce(client)

    def _announce(self, client: Client) -> None:
        device = f"fanlight_{slug(self._name)}"
        entity = {"platform": "event", "unique_id": f"{device}_event", "name": "Passage", "event_types": EVENT_TYPES}
        discovery = {
            "device": {"identifiers": [device], "name": self._name, "manufacturer": "Fanlight"},
            "origin": {"name": "Fanlight", "sw_version": version("fanlight")},
            "availability_topic": f"{self._topic}/status",
            "components": {"event": entity | {"state_topic": f"{self._topic}/event"}},
        }
        client.publish(f"homeassistant/device/{device}/config", json.dumps(discovery), 1, retain=True)
        client.publish(f"{self._topic}/status", "online", 1, retain=True)

    def send(self, event: dict[str, Any]) -> None:
        assert self._client, "`connect` comes first"
        # Never retained, or a name would outlive its erasure.
        answer = self._await(self._client.publish(f"{self._topic}/event", json.dumps(event), 1).mid)
        if answer.value == NO_SUBSCRIBERS:
            raise UnreachableError("Nobody is subscribed at the broker, so events wait")

    def _await(self, number: int) -> ReasonCode:
        """The broker's answer to this message, or for 0 to the connection."""
        try:
            while (answer := self._answers.get(timeout=TIMEOUT))[0] != number:
                pass
        except queue.Empty:
            self.close()
            raise SyncError("The broker did not answer in time") from None
        if answer[1].is_failure:
            self.close()
            raise SyncError(f"The broker refused: {str(answer[1]).lower()}")
        return answer[1]

    def close(self) -> None:
        if client := self._client:
            self._client = None
            client.publish(f"{self._topic}/status", "offline", 0, retain=True)
            client.disconnect()
            client.loop_stop()
