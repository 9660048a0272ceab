"""Loads the models that ship in `fanlight_models`."""

import hashlib
import threading
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

import fanlight_models
from fanlight.core.errors import StoreError
from fanlight.core.network import Network

FOLDER = Path(fanlight_models.__file__).parent
_networks: dict[str, Network] = {}
_loading = threading.Lock()


def network(name: str) -> Network:
    """Each is loaded once, even if two threads ask together."""
    with _loading:
        if name not in _networks:
            _networks[name] = Network(FOLDER / f"{name}.tflite")
        return _networks[name]


@cache
def arrays(name: str) -> dict[str, np.ndarray]:
    return _read(FOLDER / f"{name}.npz")


def _read(file: Path) -> dict[str, np.ndarray]:
    with np.load(file) as stored:
        return {key: value.astype(np.float32) for key, value in stored.items()}


def site_file(data_folder: Path, name: str) -> Path:
    return data_folder / "models" / f"{name}.npz"


def site_arrays(data_folder: Path, name: str) -> dict[str, np.ndarray]:
    """What the site has trained for itself under this name, or else what ships."""
    if not (file := site_file(data_folder, name)).exists():
        return arrays(name)
    try:
        return _read(file)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise StoreError(f"Cannot read {file}: train it again, or delete it to use the shipped one") from error


def fingerprint(recipe: str, *files: str) -> str:
    """A model's version, which changes when the recipe's name or any of the model files does."""
    digest = hashlib.sha256(recipe.encode())
    for file in files:
        with (FOLDER / file).open("rb") as content:
            hashlib.file_digest(content, lambda: digest)
    return digest.hexdigest()[:12]
