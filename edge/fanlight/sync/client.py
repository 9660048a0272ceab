"""A door's side of the conversation with its hub."""

import math
import ssl
import time
from collections.abc import Sequence
from typing import Self, TypeVar

import httpx
from pydantic import ValidationError

from fanlight.attendance.coverage import SAVE_SECONDS
from fanlight.core.checks import Check
from fanlight.core.clock import HOUR
from fanlight.core.errors import SyncError, TokenError, UnreachableError
from fanlight.gallery.matchers import Matcher
from fanlight.store import counts, outbox, state
from fanlight.store.database import Store
from fanlight.sync import apply_changes, coverage, uploads, wire
from fanlight.sync.link import Link

Reply = TypeVar("Reply", wire.Receipt, wire.Changes)
TIMEOUT = 30
NO_SUCH_PATH = (
    "The server does not speak this version of the sync protocol: check the address, and upgrade the hub first"
)


def _tls_context(link: Link) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if link.certificate:  # exactly this one, under whatever name the hub is reached
        context.check_hostname = False
        context.load_verify_locations(cadata=link.certificate)
    elif link.url.startswith("https"):
        context.load_default_certs()
    return context


class Client:
    """Calls the hub over HTTP. `listeners` hear of the held hits that the hub has confirmed."""

    def __init__(self, link: Link, timeout: float = TIMEOUT, listeners: Sequence[str] = ()) -> None:
        self.link, self._timeout, self._listeners = link, timeout, listeners
        self._coverage_sent_at = -math.inf  # by uptime
        self._http = httpx.Client(
            base_url=link.url.rstrip("/") + wire.PATH,
            headers={"Authorization": f"Bearer {link.token}", "Content-Type": "application/json"},
            verify=_tls_context(link),
            timeout=timeout,
            trust_env=False,
        )

    def send_hits(self, store: Store) -> int:
        """Send until nothing waits. A record leaves the outbox only on the hub's receipt. Returns how many went."""
        sent = 0
        while True:
            moment = store.clock.now()
            (upload, places), unsent = uploads.of_outbox(store), counts.unsent(store, wire.MAX_ROWS)
            if not places and not any(unsent):
                self._send_coverage(store, moment)
                return sent
            receipt = self._call("hits", uploads.with_counts(store, upload, *unsent), wire.Receipt)
            if receipt.restored:
                self._recover(store, had_forgotten=upload.acked > 0)
                continue
            with store.writing():
                for index, place in enumerate(places):
                    if index in receipt.refused:
                        outbox.refuse(store, place, receipt.refused[index])
                outbox.remove(store, [place for index, place in enumerate(places) if index not in receipt.refused])
                counts.mark_sent(store, *unsent)
                state.ACKED.set(store, upload.through or upload.acked)
            sent += len(places) - len(receipt.refused)

    def _send_coverage(self, store: Store, moment: float) -> None:
        if store.clock.uptime() - self._coverage_sent_at >= SAVE_SECONDS:
            upload = wire.Upload(stamp=uploads.stamp(), coverage=(sent := coverage.of_door(store, moment)))
            self._call("hits", upload, wire.Receipt)
            coverage.mark_sent(store, sent)
            self._coverage_sent_at = store.clock.uptime()

    def take_gallery(self, store: Store, matcher: Matcher, health: Sequence[Check] = (), slack: float = HOUR) -> None:
        """Take the hub's changes. It also tells the hub how the door is."""
        while True:
            place, report = apply_changes.cursor(store), uploads.report(store, health)
            acked = state.ACKED.get(store)
            request = wire.ChangesRequest(
                stamp=uploads.stamp(), cursor=place, model=matcher.version, acked=acked, report=report
            )
            changes = self._call("changes", request, wire.Changes)
            if changes.clock_trusted:
                store.clock.hear(changes.made)
            if changes.restored:
                self._recover(store, had_forgotten=place is not None or acked > 0)
                continue
            apply_changes.take(store, changes, matcher, store.clock.now(), slack, listeners=self._listeners)
            if not changes.more and changes.cursor == place:  # one call past the end, so that the hub hears of it
                return

    def say_stopped(self, store: Store) -> None:
        """Tell the hub that the door's agent is ending, so that it is not shown as well until it counts as silent."""
        report = uploads.report(store, []).model_copy(update={"stopped": True})
        self._call("hits", wire.Upload(stamp=uploads.stamp(), report=report), wire.Receipt)

    def greet(self) -> None:
        """Call the hub to see that it answers. It fails as a sync would, but moves nothing."""
        self._call("hits", wire.Upload(stamp=uploads.stamp()), wire.Receipt)

    def _recover(self, store: Store, had_forgotten: bool) -> None:
        if not had_forgotten:
            raise SyncError("The hub's answer makes no sense: it claims to have lost what it never had")
        for upload in uploads.of_erasures(store):
            self._call("hits", upload, wire.Receipt)
        uploads.start_over(store)

    def _call(self, path: str, message: wire.Upload | wire.ChangesRequest, kind: type[Reply]) -> Reply:
        try:
            reply = kind.model_validate_json(self._post(path, message.model_dump_json()))
        except httpx.TimeoutException as error:
            raise UnreachableError("The hub did not answer in time") from error
        except httpx.HTTPError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise SyncError(
                    "The hub's certificate is not one that this door trusts, so nothing was sent"
                ) from error
            raise UnreachableError(f"Cannot reach the hub: {error}") from error
        except ValidationError as error:
            raise SyncError(f"The hub's answer makes no sense ({wire.fault(error)})") from error
        if reply.stamp != message.stamp:
            raise SyncError("The hub's answer makes no sense (it is to another question)")
        return reply

    def _post(self, path: str, content: str) -> bytearray:
        deadline, body = time.monotonic() + 4 * self._timeout, bytearray()
        with self._http.stream("POST", path, content=content) as response:
            if (status := response.status_code) == 401:  # it never leads to an erasure, whatever it gives as why
                raise TokenError(response.headers.get(wire.REFUSAL_HEADER))
            if status != 200:
                raise SyncError(NO_SUCH_PATH if status == 404 else f"The hub answered with status {status}")
            for part in response.iter_bytes():
                body += part
                if len(body) > wire.MAX_REPLY_BYTES or time.monotonic() > deadline:
                    raise SyncError("The hub's answer does not end")
        return body

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
