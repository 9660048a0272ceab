"""For monitors. These need no sign-in, so they name no person and no door."""

from flask import Blueprint, Response

from fanlight.agent.agent import Agent
from fanlight.agent.picture import DESCRIPTIONS, PictureFault
from fanlight_web.context import service
from fanlight_web.guard import open_to

routes = Blueprint("monitoring", __name__)


@routes.get("/healthz")
@open_to("anyone")
def healthz() -> tuple[dict[str, object], int]:
    """Say whether the service is well.

    A black picture is not ok. But it may be an unlit hall, so it keeps the status that monitors go by.
    """
    stuck = service().stuck()
    picture = None if stuck else _picture_fault()
    reason = DESCRIPTIONS[picture] if picture else stuck
    return {"ok": not reason, "reason": reason, "picture": picture}, 503 if reason and picture != "dark" else 200


def _picture_fault() -> PictureFault | None:
    here = service()
    return here.frame_stats.picture.fault if isinstance(here, Agent) and not here.frame_stats.stuck() else None


@routes.get("/metrics")
@open_to("anyone")
def metrics() -> Response:
    from fanlight_web.metrics import answer  # a door that nobody monitors need not load Prometheus's client

    return answer(_picture_fault())
