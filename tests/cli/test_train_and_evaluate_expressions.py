import shutil
import stat
from pathlib import Path

import cv2
import numpy as np
import pytest

from drawn_expressions import PEOPLE, photo
from fanlight.core.labels import LABELS
from fanlight.demo.cast import FACE_POINTS
from fanlight.evaluate import expressions
from fanlight.evaluate.expression_sets import Listed, Sample, list_photos, read_samples
from fanlight.evaluate.occlusions import SHARES, under
from fanlight.expression.methods import METHODS
from fanlight.expression.preprocess import normalised
from support import save

FOLDERS = {"happy": "Happiness", "sad": "sad", "surprise": "surprised"}


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("expressions")
    for person in PEOPLE[:6]:
        for label, name in FOLDERS.items():
            save(folder / name / f"{person}_1.png", photo(person, label))
    return folder


def test_a_site_s_own_parameters_take_the_place_of_the_shipped_ones(new_cli, photos, tmp_path):
    def scores():
        lines = new_cli.lines("evaluate", "expressions", photos, "--installed", "--method", "pwld", "--out", tmp_path)
        return lines[0]["clean"]

    before = scores()
    done = new_cli("train", "expressions", photos)
    assert "never be the answer: angry, disgust, fear, neutral" in done.stderr
    files = {file.name: stat.S_IMODE(file.stat().st_mode) for file in (new_cli.data / "models").iterdir()}
    assert files == {f"expression-{method}.npz": 0o600 for method in METHODS}
    assert before < scores() == 100


def test_bad_photos_are_named_and_the_rest_are_learned(new_cli, photos, tmp_path):
    folder = shutil.copytree(photos, tmp_path / "photos")
    (folder / "contempt").mkdir()
    (folder / "sad/empty_1.jpg").touch()
    save(folder / "sad/wall_1.png", np.full((200, 200), 90, np.uint8))
    done = new_cli("train", "expressions", folder, "--method", "regions", status=3)
    for words in ("contempt: its name gives no expression", "empty_1.jpg: the file is empty", "wall_1.png: no face"):
        assert words in done.stderr
    assert [file.name for file in (new_cli.data / "models").iterdir()] == ["expression-regions.npz"]


def test_too_few_photos_leave_the_old_parameters_alone(new_cli, photos, tmp_path):
    (line,) = new_cli.lines("train", "expressions", photos, "--method", "wld-hog")
    before = Path(line["file"]).read_bytes()
    shutil.copytree(photos / "sad", tmp_path / "few/sad")
    assert "at least two expressions" in new_cli("train", "expressions", tmp_path / "few", status=1).stderr
    assert Path(line["file"]).read_bytes() == before


def test_wrong_folders_and_options_are_named(new_cli, photos, tmp_path):
    assert "no such file" in new_cli.failure("train", "expressions", tmp_path / "absent")
    assert "no photos in a folder named for an expression" in new_cli.failure("train", "expressions", tmp_path)
    assert "not one of wld-hog" in new_cli("train", "expressions", photos, "--method", "lbp", status=2).stderr
    assert "only one of" in new_cli("evaluate", "expressions", photos, "--installed", "--folds", 3, status=2).stderr


def test_an_evaluation_gives_figures_and_plots(new_cli, photos, tmp_path):
    methods = ["--method", "robust-coding", "--method", "plain-svm"]
    lines = new_cli.lines("evaluate", "expressions", photos, *methods, "--folds", 2, "--out", tmp_path / "report")
    assert [line["method"] for line in lines] == ["robust-coding", "plain-svm"]
    for line in lines:
        assert line["clean"] == line["balanced"] > 80
        assert line["60%"] < line["clean"]
        typical = [line[name] for name in ("sunglasses", "mask", "left", "right", "block")]
        assert line["occluded"] == pytest.approx(np.mean(typical), abs=0.1)
    plots = {file.name for file in (tmp_path / "report").iterdir()}
    assert plots == {"confusion-plain-svm.png", "confusion-robust-coding.png", "covered-share.png"}


def test_labels_that_only_the_person_gives_away_are_learned_only_with_that_person_on_both_sides():
    samples = [
        Sample(photo(person, "neutral", take), FACE_POINTS, at, person)
        for at, person in enumerate(PEOPLE[:3])
        for take in range(4)
    ]
    method = {"wld-hog": expressions.learners()["wld-hog"]}
    assert expressions.evaluate(samples, method, expressions.folds_by_person(samples, 10))[0].accuracy("clean") == 0
    assert expressions.evaluate(samples, method, expressions.folds_by_photo(samples))[0].accuracy("clean") == 100


def test_people_and_labels_are_read_from_the_names_that_public_sets_use(tmp_path):
    for name in ("KA.SU1.36.tiff", "anger/S010_004_00000019.png", "fear/Training_17.jpg", "fear/.S9_1.jpg", "x.jpg"):
        save(tmp_path / name, np.zeros((4, 4), np.uint8))
    listed, passed_over = list_photos(tmp_path)
    assert {each.person: LABELS[each.label] for each in listed} == {
        "ka": "surprise",
        "s010": "angry",
        "training_17": "fear",
    }
    assert passed_over == [tmp_path / "x.jpg"]


def test_a_large_photo_is_kept_small_and_gives_the_same_face(tmp_path, finder):
    large = cv2.resize(photo("teal", "neutral"), None, fx=6, fy=6)
    (sample,), _ = read_samples([Listed(save(tmp_path / "teal.png", large), 0)], cropped=False)
    (found,) = finder.in_photo(cv2.cvtColor(large, cv2.COLOR_GRAY2BGR))
    assert sample.grey.shape == (256, 256)
    assert cv2.absdiff(sample.face(), normalised(large, found.landmarks)).mean() < 4


def test_a_crop_is_taken_as_a_face_without_a_search(tmp_path):
    file = save(tmp_path / "blank.png", np.zeros((96, 96), np.uint8))
    (sample,), _ = read_samples([Listed(file, 0)], cropped=True)
    assert sample.landmarks[:2] == pytest.approx(np.array([(30, 37), (66, 37)]))


@pytest.mark.parametrize("condition", SHARES)
def test_a_patch_covers_the_share_that_it_is_named_for(condition):
    picture = under(condition, np.zeros((192, 192), np.uint8), FACE_POINTS, np.random.default_rng(0))
    face = normalised((picture > 15).astype(np.uint8) * 255, FACE_POINTS)
    assert 100 * np.mean(face > 0) == pytest.approx(SHARES[condition], abs=4)


@pytest.mark.parametrize(("verb", "library"), [("train", "sklearn"), ("evaluate", "matplotlib")])
def test_without_its_libraries_a_command_says_where_to_run_it(cli, photos, tmp_path, verb, library):
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.modules[{library!r}] = None")
    cli.environment["PYTHONPATH"] = f"{tmp_path}:{cli.environment.get('PYTHONPATH', tmp_path)}"
    assert "`./install`" in cli.failure(verb, "expressions", photos)
