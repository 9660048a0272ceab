"""Everything that is held on one person, as `people show`, the API and the export give it."""

import json
import zipfile
from typing import IO, Any

from fanlight.core.clock import iso_time, local_time
from fanlight.store import (
    audit,
    classes,
    consent_history,
    faces,
    groups,
    hit_search,
    hits,
    lessons,
    marks,
    people,
    templates,
)
from fanlight.store.database import Store


def summary(store: Store, person: str) -> dict[str, Any]:
    """A person's record, ready to be shown as JSON."""
    with store.reading():
        held = people.require(store, person)
        count, last = hit_search.count_and_last(store, held.id)
        return {
            "id": held.id,
            "name": held.name,
            "consent_state": held.consent_state,
            "consent": held.consent,
            "consented_at": iso_time(held.consented_at) if held.consented_at else None,
            "consent_to_review": held.consent_doubtful,
            "delete_faces_at": held.delete_faces_at and iso_time(held.delete_faces_at),
            "expires": held.expires,
            "least_score": held.min_score,
            "uid": held.uid,
            "from_hub": held.from_hub,
            "expired": held.expired,
            "groups": groups.of(store, held),
            "classes": _present_classes(store, held.uid),
            "photos": [
                {
                    "photo": face.id,
                    "quality": round(face.quality, 2),
                    "added_at": iso_time(face.added_at),
                    "from_hub": face.from_hub,
                }
                for face in faces.of(store, [held.id])
            ],
            "consent_history": [decision.as_json() for decision in consent_history.of(store, held.uid)],
            "hits": count,
            "last_seen": last and iso_time(last),
        }


def _present_classes(store: Store, uid: str) -> list[str]:
    now = local_time(store.clock.now())
    present = {stay.class_id for stay in classes.stays_of(store, [uid]) if stay.until > now}
    return sorted(each.name for each in classes.find_all(store, present))


def _registers(store: Store, uid: str) -> dict[str, list[dict[str, Any]]]:
    """Their classes, and each lesson at which the camera or staff marked them."""
    stays = classes.stays_of(store, [uid])
    names = {each.id: each.name for each in classes.find_all(store, {stay.class_id for stay in stays})}
    seats = marks.seats(store, lessons.Filter(), [uid])
    return {
        "classes": [{"class": names[stay.class_id]} | stay.as_json() for stay in stays],
        "marks": [{"class": names[seat.class_id]} | seat.as_json() for seat in seats if seat.staff or seat.camera],
    }


def export(store: Store, person: str, file: IO[bytes]) -> None:
    """Write a zip of their record, enrolled faces, templates, hits, thumbnails and marks. No path holds users' text."""
    with store.writing():
        audit.note(store, "exported", person := people.require(store, person).id)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive, store.reading():
        record, photos = summary(store, person), faces.of(store, [person])
        record["hits"] = [hit.as_json() for hit in hit_search.find(store, hit_search.HitFilter(person, held=None))]
        record["audit"] = [entry.as_json() for entry in audit.entries(store, person)]
        record |= _registers(store, record["uid"])
        record["templates"] = [
            {"photo": each.face, "model": each.model, "vector": templates.matrix([each.vector])[0].tolist()}
            for each in templates.of_faces(store, [photo.id for photo in photos])
        ]
        archive.writestr("person.json", json.dumps(record, ensure_ascii=False, indent=1))
        for photo in photos:
            archive.writestr(f"photos/{photo.id}.jpg", photo.crop)
        for hit in record["hits"]:
            if jpeg := hits.thumbnail(store, hit["id"]):
                archive.writestr(f"hits/{hit['id']}.jpg", jpeg)
