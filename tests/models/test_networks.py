"""The shipped TFLite files against what PyTorch computed from the same weights (see training/export.py)."""

from pathlib import Path

import numpy as np
import pytest

from fanlight.core import models
from fanlight.core.images import from_jpeg
from fanlight.core.network import Interpreter
from fanlight.demo import cast
from fanlight.features.embedder import embed, embed_with_teacher
from fanlight.features.fusion import unit
from fanlight.harvest.align import align
from training import sets

RECORD = dict(np.load(Path(__file__).parent / "pytorch.npz"))


@pytest.mark.parametrize("name", ["detector", "refiner"])
def test_tflite_computes_what_pytorch_does(name):
    expected = RECORD[f"{name}_output"]
    computed = models.network(name)(RECORD[f"{name}_input"].astype(np.float32))
    assert np.abs(computed - expected).max() < 0.005 * np.abs(expected).max()


@pytest.mark.parametrize("name", ["embedder", "expression"])
def test_a_network_in_integers_stays_close_to_pytorch(name):
    tensors = Interpreter(model_path=str(models.FOLDER / f"{name}.tflite")).get_tensor_details()
    assert np.int8 in [tensor["dtype"] for tensor in tensors], "run training.quantise after training.export"
    expected = RECORD[f"{name}_output"]
    computed = models.network(name)(RECORD[f"{name}_input"].astype(np.float32))
    assert np.linalg.norm(computed - expected) < 0.15 * np.linalg.norm(expected)


@pytest.mark.parametrize("name", ["near", "wide"])
def test_a_liveness_network_computes_what_its_onnx_original_does(name):
    record = np.load(Path(__file__).parent / "liveness.npz")
    computed = models.network(f"liveness-{name}")(record["input"].astype(np.float32))
    assert computed == pytest.approx(record[name], abs=0.03)


def test_the_teacher_computes_what_pytorch_does():
    record = np.load(Path(__file__).parent / "teacher.npz")
    assert embed_with_teacher(models.network("teacher"), record["crop"]) @ unit(record["output"]) > 0.995


def test_the_teacher_s_linear_layer_has_one_step_as_tflite_runtime_needs():
    tensors = Interpreter(model_path=str(models.FOLDER / "teacher.tflite")).get_tensor_details()
    linear = [each for each in tensors if each["dtype"] == np.int8 and len(each["shape"]) == 2]
    assert [len(each["quantization_parameters"]["scales"]) for each in linear] == [1]


def test_a_network_answers_alike_whatever_shapes_came_before():
    network, wide = models.network("detector"), RECORD["detector_input"]
    pictures = [wide, wide[:64], wide[:32]]
    first = [network(picture) for picture in pictures]
    assert [each.shape[0] for each in first] == [12, 8, 4]
    assert all(np.array_equal(network(pictures[at]), first[at]) for at in (1, 0, 2, 1))


def test_the_embedder_is_fed_as_it_was_trained():
    crop = align(from_jpeg((cast.FOLDER / "green.jpg").read_bytes()), cast.FACE_POINTS)
    network = models.network("embedder")
    assert unit(embed(network, crop)) @ unit(network(RECORD["embedder_input"].astype(np.float32))) > 0.99


def test_people_kept_for_evaluation_are_left_out_of_every_training_set(tmp_path):
    names = [f"Person_{letter}" for letter in "ABCDEFGH"]
    for number, name in enumerate(names, 1):
        for folder in (f"lfw/{name}", f"cfp-dataset/Data/Images/train/{number:03}/frontal"):
            (tmp_path / folder).mkdir(parents=True)
            (tmp_path / folder / "1.jpg").touch()
    (tmp_path / "cfp-dataset/Data/list_name.txt").write_text("\n".join(names).replace("_", " "))
    allowed = [name for name in names if not sets.is_held_out(name)]
    assert 0 < len(allowed) < len(names)
    assert [photo.parent.name for photo in sets.lfw(tmp_path)] == allowed
    assert sets.lfw_one_each(tmp_path) == sets.lfw(tmp_path)
    assert [names[int(photo.parts[-3]) - 1] for photo in sets.cfp(tmp_path)] == allowed
