import os
import pty
import shutil
import subprocess

import cv2
import numpy as np
import pytest

from fanlight.demo.cast import id_photo
from support import ENROLLED, FANLIGHT, SHARED, another_photo, needs_shared, save


def standing(cli):
    return {each["id"]: (each["name"], each["consent"], each["expired"]) for each in cli.lines("people", "list")}


def test_running_again_adds_nothing_twice(cli, id_photos):
    lines = cli.lines("enroll", id_photos, id_photos / "blue.jpg", "--consent", "again")
    assert lines == [{"file": str(id_photos / f"{role}.jpg"), "person": role} for role in [*ENROLLED, "blue"]]
    assert {each["photos"] for each in cli.lines("people", "list")} == {1}


def test_ids_come_from_stems_or_inner_folders(new_cli, tmp_path):
    folder = tmp_path / "photos"
    save(folder / "007" / "front.jpg", id_photo("blue"))
    save(folder / "007" / "side.png", another_photo("blue"))
    save(folder / "007" / "old" / "whose.jpg", id_photo("teal"))
    save(folder / "Zoe\u0308 O'Neil.JPG", id_photo("coral"))
    for clutter in (".DS_Store", "Thumbs.db", "roster.csv", "._007.jpg"):
        (folder / clutter).write_text("clutter")
    lines = new_cli.lines("enroll", folder, "--consent", "form", status=3)
    assert [line.get("person") for line in lines] == ["007", None, "007", "Zoë O'Neil"]
    assert "two levels down" in lines[1]["error"]


def test_each_refusal_has_its_reason_and_the_rest_go_on(new_cli, tmp_path):
    folder, blue = tmp_path / "photos", id_photo("blue")
    beside = np.pad(blue, ((0, 0), (160, 160), (0, 0)), "edge")
    beside[:200, :160] = cv2.resize(id_photo("teal"), (160, 200), interpolation=cv2.INTER_AREA)
    save(folder / "a-pair.jpg", np.hstack([blue, id_photo("teal")]))
    save(folder / "b-wall.jpg", np.full((300, 300, 3), 200, np.uint8))
    save(folder / "c-far.png", cv2.resize(blue, None, fx=0.14, fy=0.14, interpolation=cv2.INTER_AREA))
    (folder / "d-scan.pdf").write_text("%PDF-1.4")
    save(folder / "e-line\x1bbreak.jpg", blue)
    save(folder / "f-with-bystander.jpg", beside)
    *refused, good = new_cli.lines("enroll", tmp_path / "absent.jpg", folder, "--consent", "form", status=3)
    causes = ["no such file", "more than one face", "no face", "too small", "not a photo", "control character"]
    assert [cause in line["error"] for line, cause in zip(refused, causes, strict=True)] == [True] * 6
    (found,) = new_cli.lines("search", save(tmp_path / "probe.jpg", another_photo("blue")))
    assert found["faces"][0]["person"] == good["person"] == "f-with-bystander"


@pytest.mark.parametrize(
    ("name", "photo", "warning"),
    [
        ("teal", cv2.GaussianBlur(id_photo("teal"), (0, 0), 4), "soft"),
        ("teal", id_photo("teal") // 6, "dim"),
        ("teal", another_photo("blue"), "looks like blue"),
        ("blue", id_photo("olive"), "does not look like the other photos of blue"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_doubtful_photo_is_enrolled_with_a_warning(cli, tmp_path, name, photo, warning):
    (line,) = cli.lines("enroll", save(tmp_path / f"{name}.png", photo), "--consent", "form")
    assert line["person"] == name
    assert warning in " ".join(line["warnings"])


@pytest.mark.parametrize(
    "arguments",
    [
        ["x.jpg"],
        ["x.jpg", "--consent", "no"],
        ["x.jpg", "--consent", "Parent refused"],
        ["--roster", "r.csv", "--means", "no=yes"],
        ["x.jpg", "--consent", " "],
        ["--consent", "a"],
        ["x", "--consent", "a", "--retire"],
    ],
)
def test_wrong_usage_is_status_2(new_cli, arguments):
    assert "Error" in new_cli("enroll", *arguments, status=2).stderr
    assert not new_cli.data.exists()


def test_a_roster_gives_names_consent_and_expiry(new_cli, id_photos, tmp_path):
    (tmp_path / "r.csv").write_text(
        "id,name,consent,expires\namber,A,f1,2099-01-31\nblue,B,f2,2001-01-31\ncoral,C,no,\ngreen,G,,\nzed,Z,f3,"
    )
    done = new_cli("enroll", id_photos, "--roster", tmp_path / "r.csv", "--means", "f1=yes", status=3)
    assert standing(new_cli) == {"amber": ("A", "f1", False), "blue": ("B", "f2", True)}
    for remark in (
        "no consent for coral",
        "no consent for green",
        "plum is not in the roster",
        "usable photo (1): zed",
        "ended on 2001",
        "Gaining consent, with their photos (2): amber, blue",
    ):
        assert remark in done.stderr


def test_next_term_retires_only_after_a_dry_run(cli, tmp_path):
    (tmp_path / "r.csv").write_text("id;name;consent\namber;New name;f9\nblue;B;withdrawn\ncoral;;test form\ngreen;;")
    before, command = standing(cli), ("enroll", "--roster", tmp_path / "r.csv", "--retire")
    command += ("--means", "f9=yes", "--means", "test form=yes")
    lines = [{"retired": "plum"}, {"consent": "withdrawn", "id": "blue"}, {"consent": "lapsed", "id": "green"}]
    assert cli.lines(*command) == [line | {"dry_run": True} for line in lines]
    assert cli.lines("wordings", "list") == []
    assert standing(cli) == before
    assert cli.lines(*command, "--yes") == [line | {"dry_run": False} for line in lines]
    changed = {
        "amber": ("New name", "f9", False),
        "blue": ("B", "withdrawn", False),
        "green": ("green", "Left empty in a roster", False),
        "plum": ("plum", "test form", True),
    }
    assert standing(cli) == before | changed
    assert [entry["action"] for entry in cli.lines("people", "audit", "plum")] == [
        "enrolled",
        "consent given",
        "photo added",
        "retired",
    ]


def test_an_ambiguous_roster_changes_nothing(cli, id_photos, tmp_path):
    (tmp_path / "r.csv").write_text("id,name,expires\namber,New,2031-01-31\nblue,New,03/04/2031")
    before = standing(cli)
    assert "row 3" in cli.failure("enroll", id_photos, "--consent", "f", "--roster", tmp_path / "r.csv")
    assert standing(cli) == before


ASKING = "id,Consent,Opt out\namber,Form 7,\nblue,FORM 12,\ncoral,Form sent,\ngreen,yes,x\nplum,yes,"


def test_a_script_is_told_what_to_answer_and_the_answers_can_be_corrected(cli, tmp_path):
    (tmp_path / "r.csv").write_text(ASKING)
    before, command = standing(cli), ("enroll", "--roster", tmp_path / "r.csv")
    questions = [(line["text"], line["count"]) for line in cli.lines(*command, status=1)]
    assert (questions, standing(cli)) == ([("Opt out", 1), ("Form 7", 2), ("Form sent", 1)], before)
    done = cli(*command, "--means", "opt out=ignore", "--means", "Form 1=yes", "--means", "Form sent=pending")
    assert "Losing consent until they answer (1): coral" in done.stderr
    assert "Still named on those words" in (remark := cli("wordings", "set", "form 3", "pending").stderr)
    assert remark.endswith("amber, blue\n")
    cli("wordings", "forget", "Opt out")
    assert {line["text"]: line["meaning"] for line in cli.lines("wordings", "list")} == dict.fromkeys(
        ["form 3", "Form sent"], "pending"
    )


def test_a_terminal_is_asked(cli, tmp_path):
    (tmp_path / "r.csv").write_text(ASKING)
    screen, terminal = pty.openpty()
    os.write(screen, b"refusal\nmaybe\nyes\npending\nno\n")
    command = [*FANLIGHT, "enroll", "--roster", tmp_path / "r.csv"]
    subprocess.run(command, env=cli.environment, stdin=terminal, stderr=terminal, check=True, timeout=120)
    assert b'The wording "Opt out: x" (1 row)' in os.read(screen, 9999)
    states = [each["consent_state"] for each in cli.lines("people", "list")]
    assert states == ["given", "given", "none", "withdrawn", "given"]


def test_a_terminal_gets_a_progress_bar(new_cli, id_photos):
    screen, terminal = pty.openpty()
    command, environment = (
        [*FANLIGHT, "enroll", id_photos, "--consent", "f", "--json"],
        new_cli.environment | {"TERM": "xterm"},
    )
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, stderr=terminal, check=True)
    assert b"Enrolling" in os.read(screen, 9999)
    assert len(done.stdout.splitlines()) == 5


@needs_shared
@pytest.mark.parametrize("roster", ["plain.csv", "spreadsheet.csv"])
def test_the_awkward_rosters(new_cli, tmp_path, roster):
    shutil.copy(SHARED / "data/awkward/photos/plain.jpg", tmp_path / "007123.jpg")
    new_cli("wordings", "set", "form 2025-09", "yes")
    done = new_cli("enroll", tmp_path / "007123.jpg", "--roster", SHARED / "data/awkward/rosters" / roster)
    assert [(each["id"], each["name"], each["expires"]) for each in new_cli.lines("people", "list")] == [
        ("007123", "Zoë Example", "2031-06-30")
    ]
    assert "A.B/17" in done.stderr


@needs_shared
def test_the_awkward_photos(new_cli, tmp_path):
    folder, refused = SHARED / "data/awkward/photos", {"two-faces", "no-face", "truncated", "empty", "web-page"}
    new_cli("enroll", folder / "plain.jpg", "--consent", "f")
    for line in new_cli.lines("search", *(photo for photo in folder.iterdir() if photo.stem not in refused)):
        assert line["faces"][0]["person"] == "plain", line["file"]
    errors = {
        line["file"]: line["error"]
        for line in new_cli.lines("enroll", folder, "--consent", "f", status=3)
        if "error" in line
    }
    assert set(errors) == {str(folder / f"{name}.jpg") for name in refused}
    assert len(set(errors.values())) == 5


def test_what_a_roster_leaves_unchanged_is_pointed_out(cli, tmp_path):
    (tmp_path / "old.csv").write_text("id,expires\nblue,2001-01-31")
    (tmp_path / "new.csv").write_text("id,Leaves on\nblue,2099-01-31")
    cli("enroll", "--roster", tmp_path / "old.csv", "--consent", "form")
    remarks = cli("enroll", "--roster", tmp_path / "new.csv", "--consent", "form").stderr
    assert "not used: Leaves on" in remarks
    assert "Still expired, since the roster has no expires column: blue" in remarks


def test_a_statement_for_a_whole_folder_does_not_override_a_class_member_s_no(new_cli, id_photos, tmp_path):
    (roster := tmp_path / "r.csv").write_text("id,consent,Classes\nblue,Parent said no,Maths\nplum,,Maths")
    new_cli("enroll", "--roster", roster)
    photos = id_photos / "blue.jpg", id_photos / "plum.jpg"
    lines = new_cli.lines("enroll", *photos, "--consent", "last year's form", status=3)
    assert ("refused" in lines[0]["error"], lines[1]["person"]) == (True, "plum")
    roster.write_text("id,consent\nblue,yes")
    assert new_cli.lines("enroll", photos[0], "--roster", roster)[-1]["person"] == "blue"
