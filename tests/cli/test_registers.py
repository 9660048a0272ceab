from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from support import Cli

ZONE = ZoneInfo("America/Sao_Paulo")


def test_from_a_roster_and_a_clip_to_a_register_and_a_roll(tmp_path, id_photos, clip):
    cli, now = Cli(tmp_path / "data"), datetime.now(ZONE)
    cli.data.mkdir()
    (cli.data / "settings.toml").write_text(
        f'place = "Room 1"\ntimezone = "{ZONE}"\n[attendance]\nlate_minutes = 60\n[expressions]\nenabled = false'
    )
    (tmp_path / "roster.csv").write_text(
        "id,name,consent,Classes,Tutor group\n"
        'amber,Amber,yes,"Maths, Art",10A\nblue,Blue,yes,Maths,10A\nolive,Olive,no,Maths,\nnew,New,yes,Maths,\n'
    )
    for _ in range(2):
        cli("enroll", id_photos / "amber.jpg", id_photos / "blue.jpg", "--roster", tmp_path / "roster.csv")
    assert [(each["class"], each["members"]) for each in cli.lines("classes", "list")] == [
        ("10A", 2),
        ("Art", 1),
        ("Maths", 4),
    ]
    states = {each["id"]: each["consent_state"] for each in cli.lines("people", "list")}
    assert states == {"amber": "given", "blue": "given", "new": "given", "olive": "none"}
    events = "".join(
        f"BEGIN:VEVENT\nUID:{name}\nSUMMARY:{name}\nLOCATION:room 1\nDURATION:PT2H\n"
        f"DTSTART:{now - timedelta(minutes=1):%Y%m%dT%H%M00}\nEND:VEVENT\n"
        for name in ("Maths", "Latin")
    )
    (tmp_path / "t.ics").write_text(f"BEGIN:VCALENDAR\n{events}END:VCALENDAR\n")
    assert "Latin" in cli("timetable", "import", tmp_path / "t.ics", "--dry-run", status=3).stderr
    assert "has no lesson" in cli.failure("register", "Maths")
    cli("run", "--source", clip, "--no-web")
    cli("timetable", "import", tmp_path / "t.ics", status=3)
    cli("mark", "Maths", "excused", "new")
    found = cli.lines("register", "maths", "--at", now.strftime("%Y-%m-%dT%H:%M"))
    assert [(each["person"], each["name"], each["mark"], each["why"][:9]) for each in found] == [
        ("amber", "Amber", "present", "seen at " + found[0]["why"][8]),
        ("blue", "Blue", "unmarked", "the door "),
        ("new", "New", "excused", "marked by"),
        ("olive", "Olive", "unmarked", "no face o"),
    ]
    (hit,) = cli.lines("hits", "list", "--person", "amber", "--person", "blue")
    assert hit["time"].endswith("-03:00")
    roll = cli("onsite", "--json")
    assert roll.stdout == f'{{"person": "amber", "name": "Amber", "place": "Room 1", "since": "{hit["time"]}"}}\n'
    assert "Strangers who came in: 1" in roll.stderr
    cli("report", "marks", "--out", tmp_path / "marks.csv")
    assert len((tmp_path / "marks.csv").read_text().splitlines()) == 5
