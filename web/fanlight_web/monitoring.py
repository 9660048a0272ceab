"""For monitors. These need no sign-in, so they name no person and no door."""

import shutil
from collections.abc import Iterator

from flask import Blueprint, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from fanlight.agent.agent import Agent
from fanlight.agent.picture import DESCRIPTIONS, PictureFault
from fanlight.store import held_hits, outbox
from fanlight_web.context import service, store
from fanlight_web.guard import open_to

routes = Blueprint("monitoring", __name__)


@routes.get("/healthz")
@open_to("anyone")
def healthz() -> tuple[dict[str, object], int]:
    """A black picture is not ok. But it may be an unlit hall, so it keeps the status that monitors go by."""
    stuck = service().stuck()
    picture = None if stuck else _picture_fault()
    reason = DESCRIPTIONS[picture] if picture else stuck
    return {"ok": not reason, "reason": reason, "picture": picture}, 503 if reason and picture != "dark" else 200


def _picture_fault() -> PictureFault | None:
    here = service()
    return here.frame_stats.picture.fault if isinstance(here, Agent) and not here.frame_stats.stuck() else None


def _by(label: str, family: GaugeMetricFamily | CounterMetricFamily, values: dict[str, float]) -> Metric:
    for name, value in values.items():
        family.add_sample(family.name + ("_total" if family.type == "counter" else ""), {label: name}, value)
    return family


class _Figures(Collector):
    """Gives Prometheus the figures of a door or a hub."""

    def collect(self) -> Iterator[Metric]:
        here = service()
        checks = {check.name.lower().replace(" ", "_"): float(check.ok) for check in here.health(store())}
        if is_dark := _picture_fault() == "dark":
            checks["camera"] = 1  # or every night would raise an alert
        yield _by("check", GaugeMetricFamily("fanlight_check_ok", "Each line of the page's health."), checks)
        waiting = {
            name: float(outbox.backlog(store(), name).waiting) for name in (outbox.HUB, *here.settings.listeners)
        }
        yield _by("destination", GaugeMetricFamily("fanlight_outbox_waiting", "Records not yet sent."), waiting)
        yield GaugeMetricFamily("fanlight_people", "People who can be named.", here.gallery.people)
        yield GaugeMetricFamily("fanlight_held_hits", "Hits that wait for review.", held_hits.count(store()))
        yield GaugeMetricFamily(
            "fanlight_disk_free_bytes", "Room for the data folder.", shutil.disk_usage(here.folder).free
        )
        if here.gallery.age is not None:
            yield GaugeMetricFamily(
                "fanlight_gallery_age_seconds", "Since the hub vouched for it, to the hour.", here.gallery.age
            )
        if isinstance(here, Agent):
            rate, delay = here.frame_stats.rate_and_delay()
            yield GaugeMetricFamily("fanlight_picture_dark", "Whether the picture is black.", float(is_dark))
            yield CounterMetricFamily("fanlight_frames", "Frames looked at.", here.frame_stats.frames)
            yield GaugeMetricFamily("fanlight_frames_per_second", "Over five seconds.", rate)
            yield GaugeMetricFamily("fanlight_delay_seconds", "The longest that a frame took in five seconds.", delay)
            totals = {kind: float(here.recorder.totals[kind]) for kind in ("named", "stranger", "held")}
            yield _by("kind", CounterMetricFamily("fanlight_passages", "Passages since the start."), totals)


@routes.get("/metrics")
@open_to("anyone")
def metrics() -> Response:
    registry = CollectorRegistry()
    registry.register(_Figures())
    ProcessCollector(registry=registry)
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
