from fanlight.demo.cast import id_photo
from support import another_photo, save


def test_a_pair_is_listed_explained_by_search_and_merged(cli, tmp_path):
    cli("enroll", save(tmp_path / "B7.jpg", id_photo("blue")), "--consent", "form")
    assert [(line["kind"], line["person"], line["other"]) for line in cli.lines("people", "attention")] == [
        ("alike", "B7", "blue")
    ]
    probe = save(tmp_path / "probe.jpg", another_photo("blue"))
    (face,) = cli.lines("search", probe)[0]["faces"]
    assert (face["person"], face["why_not"], "merge them" in face["why"]) == (None, "close_runner_up", True)
    cli("people", "merge", "blue", "B7", typed="n\n", status=1)
    assert cli.lines("people", "merge", "blue", "B7", "--yes") == [
        {"merged": "B7", "into": "blue", "consent_state": "given"}
    ]
    assert ": blue (score" in cli("search", probe).stdout
