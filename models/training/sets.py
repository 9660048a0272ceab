"""Which photos of the public sets a shipped model may learn from."""

import hashlib
import re
from pathlib import Path


def is_held_out(lfw_name: str) -> bool:
    """Whether an LFW person is kept for evaluation. They fall into quarters by name, of which 0 and 1 train."""
    return hashlib.sha256(lfw_name.encode()).digest()[0] % 4 >= 2


def letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


def fairface(root: Path) -> list[Path]:
    return sorted(root.glob("fair_face/train/*.jpg"))


def lfw(root: Path) -> list[Path]:
    people = [folder for folder in sorted((root / "lfw").iterdir()) if not is_held_out(folder.name)]
    return [photo for person in people for photo in sorted(person.glob("*.jpg"))]


def lfw_one_each(root: Path) -> list[Path]:
    """The first photo of each person."""
    return list({photo.parent: photo for photo in reversed(lfw(root))}.values())[::-1]


def cfp(root: Path) -> list[Path]:
    """CFP's photos. It shares celebrities with LFW, so those whom LFW holds out are dropped here too."""
    held_out = {letters(folder.name) for folder in (root / "lfw").iterdir() if is_held_out(folder.name)}
    names = (root / "cfp-dataset/Data/list_name.txt").read_text(encoding="latin-1").splitlines()
    photos = sorted(root.glob("cfp-dataset/Data/Images/*/*/*/*.jpg"))
    return [photo for photo in photos if letters(names[int(photo.parts[-3]) - 1]) not in held_out]


def fer2013(root: Path, label: str) -> list[Path]:
    """FER2013's training photos, less the altered ones, named like `x.jpg0.jpg`, that pad its rarest label."""
    return [photo for photo in sorted(root.glob(f"fer2013/train/{label}/*.jpg")) if "." not in photo.stem]


def scenes(root: Path) -> list[Path]:
    return sorted([*root.glob("BSDS500/data/images/*/*.jpg"), *root.glob("negatives/images/*.jpg")])


def training_photos(root: Path) -> dict[str, list[Path]]:
    return {"fairface": fairface(root), "lfw": lfw(root), "cfp": cfp(root), "scenes": scenes(root)}
