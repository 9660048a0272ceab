"""Posts events to a URL, signed as the Standard Webhooks specification has it."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import httpx
import standardwebhooks

from fanlight.core.addresses import is_safe_url
from fanlight.core.errors import RefusedError, SettingsError, SyncError
from fanlight.core.settings import WebhookSettings
from fanlight.core.trust import client_context, distrust

ABOUT_THE_EVENT = (400, 409, 413, 422)  # other failures are the receiver's or the settings', and may be mended
MIN_BASE64_CHARACTERS = 16  # decoding drops all others, which must not leave a key that can be guessed


def _signer(secret: str) -> standardwebhooks.Webhook:
    """Reads the secret as a receiver's library does, or as plain bytes if that gives no usable key."""
    if len(re.findall("[A-Za-z0-9+/]", secret.removeprefix("whsec_").partition("=")[0])) >= MIN_BASE64_CHARACTERS:
        with suppress(ValueError):
            return standardwebhooks.Webhook(secret)
    return standardwebhooks.Webhook(secret.encode())


class Webhook:
    """Sends events to a web server, one request for each."""

    def __init__(self, settings: WebhookSettings) -> None:
        if not settings.url or not is_safe_url(settings.url):
            raise SettingsError("webhook.url must start with https://, unless it is on this machine")
        if not settings.secret:
            raise SettingsError("webhook.url needs a webhook.secret, with which events are signed")
        self._url, self._signer = settings.url, _signer(settings.secret)
        self._http = httpx.Client(verify=client_context(settings.ca, "webhook.ca"), timeout=10, trust_env=False)

    def connect(self) -> None:
        """Do nothing, since each event makes its own request."""

    def send(self, event: dict[str, Any]) -> None:
        body, name, now = json.dumps(event), f"{event['event_type']}_{event['id']}", datetime.now(UTC)
        headers = {
            "Content-Type": "application/json",
            "Webhook-Id": name,
            "Webhook-Timestamp": str(int(now.timestamp())),
            "Webhook-Signature": self._signer.sign(name, now, body),
        }
        try:
            with self._http.stream("POST", self._url, content=body, headers=headers) as response:
                status = response.status_code
        except httpx.HTTPError as error:
            raise SyncError(f"Cannot reach the webhook: {distrust(error, 'webhook.ca') or error}") from error
        if not 200 <= status < 300:
            raise (RefusedError if status in ABOUT_THE_EVENT else SyncError)(
                f"The webhook answered with status {status}"
            )

    def close(self) -> None:
        self._http.close()
