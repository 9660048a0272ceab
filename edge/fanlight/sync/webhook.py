"""Posts events to a URL, signed as the Standard Webhooks specification has it."""

import base64
import hmac
import json
import ssl
import time
from typing import Any

import httpx

from fanlight.core.addresses import is_safe_url
from fanlight.core.errors import RefusedError, SettingsError, SyncError
from fanlight.core.settings import WebhookSettings

ABOUT_THE_EVENT = (400, 409, 413, 422)  # other failures are the receiver's or the settings', and may be mended


class Webhook:
    def __init__(self, settings: WebhookSettings) -> None:
        if not settings.url or not is_safe_url(settings.url):
            raise SettingsError("webhook.url must start with https://, unless it is on this machine")
        if not settings.secret:
            raise SettingsError("webhook.url needs a webhook.secret, with which events are signed")
        self._url, self._key = settings.url, settings.secret.encode()
        self._http = httpx.Client(verify=ssl.create_default_context(), timeout=10, trust_env=False)

    def connect(self) -> None:
        """Each event makes its own request."""

    def send(self, event: dict[str, Any]) -> None:
        body, name, now = json.dumps(event), f"{event['event_type']}_{event['id']}", int(time.time())
        signature = base64.b64encode(hmac.digest(self._key, f"{name}.{now}.{body}".encode(), "sha256")).decode()
        headers = {
            "Content-Type": "application/json",
            "Webhook-Id": name,
            "Webhook-Timestamp": str(now),
            "Webhook-Signature": f"v1,{signature}",
        }
        try:
            with self._http.stream("POST", self._url, content=body, headers=headers) as response:
                status = response.status_code
        except httpx.HTTPError as error:
            raise SyncError(f"Cannot reach the webhook: {error}") from error
        if not 200 <= status < 300:
            raise (RefusedError if status in ABOUT_THE_EVENT else SyncError)(
                f"The webhook answered with status {status}"
            )

    def close(self) -> None:
        self._http.close()
