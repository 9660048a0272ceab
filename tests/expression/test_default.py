import cv2
import numpy as np
import pytest

from crowds import crop
from fanlight.agent.expressions import site_reader
from fanlight.core.labels import LABELS, METHOD_NAMES
from fanlight.core.settings import ExpressionSettings, Settings
from fanlight.demo.cast import id_photo
from fanlight.demo.stage import Walk, stage
from fanlight.expression.reader import Reading
from fanlight.features.masks import with_mask
from fanlight.harvest.align import ALIGNED
from fanlight.store.database import Store
from services import watching
from support import eventually, passages, save

COVERS = {
    (): lambda face: face,
    ("mouth",): with_mask,
    ("eyes",): lambda face: cv2.rectangle(face, (18, 40), (94, 65), (20, 20, 20), cv2.FILLED),
    ("left",): lambda face: cv2.rectangle(face, (0, 10), (54, 112), (90, 60, 60), cv2.FILLED),
    ("right",): lambda face: cv2.rectangle(face, (58, 10), (112, 112), (200, 200, 200), cv2.FILLED),
}
SMILING = [Walk("amber", 0.3, 2.5)]


@pytest.mark.parametrize("parts", COVERS)
@pytest.mark.parametrize("role", ["amber", "grey", "plum"])
def test_what_is_covered_is_named(tmp_path, role, parts):
    grey = cv2.cvtColor(COVERS[parts](crop(role).copy()), cv2.COLOR_BGR2GRAY)
    assert site_reader(tmp_path, "default").read(grey, ALIGNED).covered == parts


@pytest.mark.parametrize("role", ["amber", "blue", "coral", "plum", "grey"])
@pytest.mark.parametrize("shade", [0.25, 0.5])
def test_a_bare_face_in_shadow_against_a_bright_door_is_not_covered(tmp_path, role, shade):
    grey = cv2.cvtColor(crop(role), cv2.COLOR_BGR2GRAY) * np.interp(np.arange(112), (45, 70), (1, shade)) * 0.35 + 12
    grey[:, :14] = grey[:, 98:] = 255
    assert site_reader(tmp_path, "default").read(grey.astype(np.uint8), ALIGNED).covered == ()


def test_it_is_unsure_of_a_face_that_it_cannot_see_and_of_faces_that_disagree(tmp_path):
    assert site_reader(tmp_path, "default").read(np.full((112, 112), 90, np.uint8), ALIGNED).expression is None
    happy, sad = (Reading(np.eye(7)[LABELS.index(label)], np.zeros(4)) for label in ("happy", "sad"))
    assert [Reading.of_several([happy, sad], weights).expression for weights in ([1, 1], [3, 1])] == [None, "happy"]


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_the_command_answers_for_each_photo_with_each_method(cli, tmp_path, method):
    (tmp_path / "empty.jpg").touch()
    photos = (
        save(tmp_path / "a.png", id_photo("amber")),
        tmp_path / "empty.jpg",
        save(tmp_path / "hall.png", stage([], 0)),
    )
    smile, refused, nobody = cli.lines("expression", *photos, "--method", method, status=3)
    (face,) = smile["faces"]
    assert (list(face["probabilities"]), sum(face["probabilities"].values())) == (
        list(LABELS),
        pytest.approx(1, abs=1e-4),
    )
    assert face["label"] == max(LABELS, key=face["probabilities"].get)
    assert ("empty" in refused["error"], nobody["faces"]) == (True, [])


def test_a_whole_photo_and_its_crop_read_alike(cli, tmp_path):
    (whole,) = cli.lines("expression", save(tmp_path / "a.png", id_photo("amber")))[0]["faces"]
    (cut,) = cli.lines("expression", "--cropped", save(tmp_path / "b.png", crop("amber")[18:110, 10:102]))[0]["faces"]
    assert (whole["label"], cut["label"], cut["box"]) == ("happy", "happy", [0, 0, 92, 92])


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ({}, ("happy", False)),
        ({"flag": ("happy",)}, ("happy", True)),
        ({"flag": ("happy",), "flag_confidence": 1}, ("happy", False)),
    ],
)
def test_the_site_chooses_what_raises_a_flag_and_no_hit_keeps_it(data, chosen, expected):
    (passage,) = passages(data, SMILING, 3.5, expressions=ExpressionSettings(**chosen))
    assert (passage.expression, passage.flagged) == expected
    with Store(data) as store:
        assert store.db.column("select expression from hits") == [None]


def test_a_flag_shows_live(data):
    with watching(data, "amber", settings=Settings(expressions=ExpressionSettings(flag=("happy",)))) as (agent, _):
        eventually(lambda: agent.live_view.view and [face.flag for face in agent.live_view.view.faces] == ["happy"])


def test_one_setting_turns_it_all_off(cli, clip, tmp_path):
    (cli.data / "settings.toml").write_text("[expressions]\nenabled = false\nkeep_with_names = true")
    assert [passage["expression"] for passage in cli.lines("run", "--source", clip, "--no-web")] == [None, None]
    assert "Expressions are off" in cli.failure("expression", save(tmp_path / "a.png", id_photo("amber")))
    with Store(cli.data) as store:
        assert store.db.count("expression_counts") == 0
