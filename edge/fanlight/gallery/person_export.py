"""Everything that is held on one person."""

import json
import zipfile
from typing import IO, Any

import numpy as np

from fanlight.core.clock import iso_time
from fanlight.gallery import people
from fanlight.store import audit, hits
from fanlight.store.database import Store


def summary(store: Store, person: str) -> dict[str, Any]:
    with store.reading() as db:
        record = people.require(db, person)
        photos = list(
            db.table("faces").rows_where("person = ?", [record["id"]], "id", "id, quality, added_at, from_hub")
        )
        groups = people.groups_of(db, record["id"])
        count, last = db.execute("select count(*), max(time) from hits where person = ?", [record["id"]]).fetchone()
    return record | {
        "consented_at": iso_time(record["consented_at"]),
        "groups": groups,
        "photos": [
            {
                "photo": each["id"],
                "quality": round(each["quality"], 2),
                "added_at": iso_time(each["added_at"]),
                "from_hub": bool(each["from_hub"]),
            }
            for each in photos
        ],
        "hits": count,
        "last_seen": last and iso_time(last),
    }


def export(store: Store, person: str, file: IO[bytes]) -> None:
    """A zip of their record, enrolled faces, templates, hits and thumbnails. No path in it holds users' text."""
    record = summary(store, person)
    person = record["id"]
    with store.writing() as db:
        audit.note(db, "exported", person)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive, store.reading() as db:
        record["hits"] = [hit | {"time": iso_time(hit["time"])} for hit in hits.find(store, hits.Filter(person))]
        record["audit"] = audit.entries(store, person)
        sql = "select face, model, vector from templates join faces on faces.id = face where person = ?"
        record["templates"] = [
            {"photo": face, "model": model, "vector": np.frombuffer(vector, "<f4").tolist()}
            for face, model, vector in db.execute(sql, [person])
        ]
        archive.writestr("person.json", json.dumps(record, ensure_ascii=False, indent=1))
        for photo, crop in db.execute("select id, crop from faces where person = ?", [person]):
            archive.writestr(f"photos/{photo}.jpg", crop)
        for hit in record["hits"]:
            if jpeg := hits.thumbnail(store, hit["id"]):
                archive.writestr(f"hits/{hit['id']}.jpg", jpeg)
