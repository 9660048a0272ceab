import csv

import cv2
import numpy as np
import pytest

from fanlight.core.values import Box
from fanlight.demo.cast import COATS, id_photo
from support import another_photo, save


def test_each_photo_gets_a_line_in_order(cli, tmp_path):
    pair = save(tmp_path / "pair.png", np.hstack([another_photo("green"), id_photo("grey")]))
    wall = save(tmp_path / "wall.png", np.zeros((99, 99, 3), np.uint8))
    first, missing, empty = cli.lines("search", pair, tmp_path / "absent.jpg", wall, status=3)
    known, stranger = sorted(first["faces"], key=lambda face: face["box"])
    assert (known["person"], stranger["person"]) == ("green", None)
    scores = [candidate["score"] for candidate in stranger["candidates"]]
    assert scores == sorted(scores, reverse=True)
    assert len(scores) == 5
    assert list(missing) == ["file", "error"]
    assert empty == {"file": str(wall), "faces": []}


def test_boxes_are_in_the_pixels_of_a_large_original(cli, tmp_path):
    (line,) = cli.lines("search", save(tmp_path / "large.jpg", cv2.resize(id_photo("plum"), None, fx=11, fy=11)))
    assert Box(*line["faces"][0]["box"]).centre == pytest.approx((1760, 1650), abs=150)


def test_an_empty_gallery_has_no_candidates(new_cli, id_photos):
    (face,) = new_cli.lines("search", id_photos / "blue.jpg")[0]["faces"]
    assert (face["person"], face["candidates"]) == (None, [])


def test_a_harvested_data_set_can_be_searched(new_cli, clip, tmp_path):
    folder, query = tmp_path / "set", save(tmp_path / "query.jpg", id_photo("olive"))
    saved = new_cli.lines("harvest", clip, "--out", folder)
    with (folder / "manifest.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [str(folder / row["file"]) for row in rows] == [line["file"] for line in saved]
    assert sorted(map(str, folder.glob("*/*.jpg"))) == sorted(line["file"] for line in saved)
    assert {row["track"] for row in rows} == {"1", "2"}

    (face,) = new_cli.lines("search", query, "--in", folder, "--top", 4)[0]["faces"]
    assert ["track-0002" in each["file"] for each in face["similar"]] == [True] * 4
    assert cv2.imread(face["sheet"]).shape[1] > 5 * 112
    (folder / face["similar"][0]["file"]).unlink()
    (again,) = new_cli.lines("search", query, "--in", folder, "--top", 3)[0]["faces"]
    assert again["similar"] == face["similar"][1:]
    assert again["sheet"] != face["sheet"]
    assert "not empty" in new_cli.failure("harvest", clip, "--out", folder)
    assert "no manifest.csv" in new_cli.failure("search", query, "--in", tmp_path)
    assert not new_cli.data.exists()


def test_retrieval_is_evaluated_on_any_folder_of_people(new_cli, tmp_path):
    for role in COATS:
        for angle in (0, 5, -5, 10):
            save(tmp_path / "people" / role / f"{angle}.jpg", another_photo(role, angle))
    save(tmp_path / "people" / "blue" / "99.jpg", np.zeros((400, 320, 3), np.uint8))
    lines = new_cli.lines("evaluate", "retrieval", tmp_path / "people", "--out", tmp_path / "report", "--top", 4)
    results = {(line["descriptor"], line["light_compensation"], line["search"]): line for line in lines}
    assert len(results) == 5 * 2 * 3
    best = results["default", True, "exhaustive"]
    assert (best["rank_1"], best["searched"]) == (93.8, 100), "of 16 queries, only the black photo is missed"
    assert (best["precision"], best["recall"]) == pytest.approx((48, 95), abs=3)
    assert results["default", True, "trusting"]["searched"] < 60
    assert [cv2.imread(str(plot)).std() > 10 for plot in (tmp_path / "report").iterdir()] == [True, True]
    assert "two people" in new_cli.failure("evaluate", "retrieval", tmp_path / "people" / "blue")
