import csv
import datetime
import json
import stat
import zipfile
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from fanlight.core.settings import Settings
from fanlight.core.values import Box, Passage
from fanlight.demo.cast import id_photo
from fanlight.gallery.gallery import Gallery
from fanlight.store import hits
from fanlight.store.database import Store
from support import save

DAY = datetime.date.today() - datetime.timedelta(5)
NEXT_DAY = DAY + datetime.timedelta(1)


def record(data, person, day, hour, minute=0):
    moment = datetime.datetime.combine(day, datetime.time(hour, minute), ZoneInfo("Asia/Kolkata")).timestamp()
    thumbnail = np.random.default_rng(int(moment)).integers(0, 256, (112, 112, 3), dtype=np.uint8)
    with Store(data) as store:
        hits.record(store, Passage(person, 0.7, 1, Box(0, 0, 9, 9), moment, 0, 2, thumbnail), Settings())


@pytest.fixture
def cli(cli):
    for arguments in (
        ("blue", DAY, 0, 10),
        ("blue", DAY, 12),
        ("blue", DAY, 23, 50),
        ("plum", DAY, 9),
        ("blue", NEXT_DAY, 8),
    ):
        record(cli.data, *arguments)
    return cli


def test_hits_are_filtered_by_person_and_local_time(cli):
    def times(*filters):
        return [hit["time"][11:16] for hit in cli.lines("hits", "list", *filters)]

    assert times() == ["08:00", "23:50", "12:00", "09:00", "00:10"]
    assert times("--person", "blue", "--since", DAY, "--until", DAY) == ["23:50", "12:00", "00:10"]
    assert times("--since", f"{DAY} 09:00", "--until", f"{DAY} 13:00") == ["12:00", "09:00"]
    assert times("--limit", 1) == ["08:00"]
    assert "Nobody has the id 'bleu'" in cli.failure("hits", "list", "--person", "bleu")


def test_the_day_summary_has_first_and_last_seen(cli):
    rows = [
        (row["day"], row["person"], row["first"][11:], row["last"][11:16], row["passages"])
        for row in cli.lines("hits", "list", "--by-day")
    ]
    assert rows == [
        (str(NEXT_DAY), "blue", "08:00:00+05:30", "08:00", 1),
        (str(DAY), "blue", "00:10:00+05:30", "23:50", 3),
        (str(DAY), "plum", "09:00:00+05:30", "09:00", 1),
    ]


@pytest.mark.parametrize(
    ("name", "cell"), [("=1+1", "'=1+1"), ("@A1", "'@A1"), ("Zoë;-2", "Zoë;'-2"), ('Roe, "S"', 'Roe, "S"')]
)
def test_an_export_holds_no_formula_and_overwrites_nothing(cli, tmp_path, name, cell):
    cli("people", "rename", "plum", "--", name)
    cli("hits", "export", "--person", "plum", "--out", tmp_path / "hits.csv")
    with (tmp_path / "hits.csv").open(encoding="utf-8-sig") as file:
        assert [row["name"] for row in csv.DictReader(file)] == [cell]
    assert stat.S_IMODE((tmp_path / "hits.csv").stat().st_mode) == 0o600
    assert "file exists" in cli.failure("hits", "export", "--out", tmp_path / "hits.csv")
    assert cli.lines("people", "audit")[-1]["action"] == "hits exported"


def test_a_new_id_keeps_photos_and_hits(cli, id_photos):
    cli("people", "rename", "blue", "007", "--id")
    (shown,) = cli.lines("people", "show", "007")
    assert (shown["hits"], len(shown["photos"]), shown["last_seen"][:16]) == (4, 1, f"{NEXT_DAY}T08:00")
    assert cli.lines("search", id_photos / "blue.jpg")[0]["faces"][0]["person"] == "007"
    assert "already has" in cli.failure("people", "rename", "007", "plum", "--id")
    assert [each["id"] for each in cli.lines("people", "list", "BLU")] == ["007"]


def test_a_person_s_export_holds_all_of_theirs_and_nobody_else_s(cli, tmp_path):
    cli("people", "export", "blue", "--out", tmp_path / "blue.zip")
    with zipfile.ZipFile(tmp_path / "blue.zip") as archive:
        text, folders = archive.read("person.json"), [name.split("/")[0] for name in archive.namelist()]
    held = json.loads(text)
    assert sorted(folders) == ["hits"] * 4 + ["person.json", "photos"]
    assert (held["consent"], len(held["hits"]), len(held["templates"]), held["audit"][-1]["action"]) == (
        "test form",
        4,
        2,
        "exported",
    )
    assert b"plum" not in text
    cli.failure("people", "export", "nobody", "--out", tmp_path / "nobody.zip")
    assert not (tmp_path / "nobody.zip").exists()


def test_erasure_asks_first_and_is_all_or_nothing(cli):
    cli("people", "erase", "blue", typed="n\n", status=1)
    cli.failure("people", "erase", "blue", "nobody", "--yes")
    assert len(cli.lines("people", "list")) == 5
    cli("people", "erase", "blue", typed="y\n")
    assert [hit["person"] for hit in cli.lines("hits", "list")] == ["plum"]


def test_one_wrong_photo_can_be_erased(cli, tmp_path):
    wrong = save(tmp_path / "blue.jpg", id_photo("teal"))
    cli("enroll", wrong, "--consent", "form")
    cli("people", "erase", "blue", "--photo", cli.lines("people", "show", "blue")[0]["photos"][-1]["photo"], "--yes")
    assert cli.lines("search", wrong)[0]["faces"][0]["person"] is None
    assert len(cli.lines("people", "show", "blue")[0]["photos"]) == 1


def test_everyone_expired_can_be_erased(cli, tmp_path):
    (tmp_path / "r.csv").write_text("id,expires\nblue,2001-01-31\nplum,2099-01-31")
    cli("enroll", "--roster", tmp_path / "r.csv", "--consent", "form")
    assert cli.lines("people", "erase", "--expired", "--yes") == [{"erased": ["blue"], "photo": None}]


def test_no_byte_of_an_erased_person_remains(cli, tmp_path):
    cli("enroll", save(tmp_path / "first-id.jpg", id_photo("teal")), "--consent", "their own form")
    cli("people", "rename", "first-id", "second-id", "--id")
    cli("people", "rename", "second-id", "Their Name")
    record(cli.data, "second-id", DAY, 15)
    with Store(cli.data) as store:  # held open as an agent would, which keeps the write-ahead log in place
        Gallery(store, Settings(matcher="classic"))
        blobs = store.db.rows(
            "select crop from faces where person = ?1"
            " union all select cast(digest as blob) from faces where person = ?1"
            " union all select vector from templates join faces on faces.id = face where person = ?1"
            " union all select jpeg from thumbnails join hits on id = hit where person = ?1"
            " union all select centre from clusters",
            ["second-id"],
        )
        traces = [blob[len(blob) // 2 :][:32] for (blob,) in blobs] + [b"second-id", b"Their Name", b"their own form"]

        def remaining(traces):
            everything = b"".join(path.read_bytes() for path in cli.data.rglob("*"))
            return [trace for trace in traces if trace in everything]

        assert len(remaining(traces)) >= len(traces) - 1 == 11, "one may straddle two pages"
        cli("people", "erase", "second-id", "--yes")
        assert remaining([*traces, b"first-id"]) == []
    assert cli.lines("people", "audit")[-1]["action"] == "a person erased"
