"""The figures for Prometheus. They name no person and no door."""

import shutil
from collections.abc import Iterator

from flask import Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from fanlight.agent.agent import Agent
from fanlight.agent.picture import PictureFault
from fanlight.store import held_hits, outbox
from fanlight_web.context import service, store


def _by(label: str, family: GaugeMetricFamily | CounterMetricFamily, values: dict[str, float]) -> Metric:
    for name, value in values.items():
        family.add_sample(family.name + ("_total" if family.type == "counter" else ""), {label: name}, value)
    return family


class _Figures(Collector):
    """Gives Prometheus the figures of a door or a hub."""

    def __init__(self, picture: PictureFault | None) -> None:
        self._picture = picture

    def collect(self) -> Iterator[Metric]:
        here = service()
        checks = {check.name.lower().replace(" ", "_"): float(check.ok) for check in here.health(store())}
        if is_dark := self._picture == "dark":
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


def answer(picture: PictureFault | None) -> Response:
    """All the figures. `picture` is what is wrong with a door's picture, if anything."""
    registry = CollectorRegistry()
    registry.register(_Figures(picture))
    ProcessCollector(registry=registry)
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
