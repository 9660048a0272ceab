"""Training pictures for the embedder: a clean face for the teacher, and harder views of it for the student.

They are made a batch at a time in PyTorch, since a GPU learns faster than 16 cores can draw. Pictures are RGB, 0 to 1.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fanlight.core.images import warped
from fanlight.harvest.align import ALIGNED, SIDE, similarity
from fanlight.harvest.quality import frontality
from training import covers
from training.album import LANDMARKS
from training.views import PORTRAIT_SHARES, Albums

MARGIN = 4  # round the aligned face, so that a view can shift without showing an edge
WIDE = SIDE + 2 * MARGIN
VIEW = 96  # the side of the part that the student sees
SHAPES = (*[covers.mask] * 9, *covers.EVERY_SHAPE, covers.sunglasses, covers.sunglasses)
COVERS = 8192


def aligned_faces(albums: Albums) -> tuple[np.ndarray, np.ndarray]:
    """Every portrait in BGR, and how often each is to be drawn."""
    faces, chances = [], []
    for name, share in PORTRAIT_SHARES.items():
        for photo in (photos := albums.photos[name]):
            landmarks = photo.faces[0, LANDMARKS]
            faces.append(warped(photo.pixels, similarity(landmarks, ALIGNED + MARGIN), WIDE))
            # A small network has no room to learn profiles well, and people face a door.
            chances.append(share / len(photos) * min(0.3 + 2 * frontality(landmarks), 1))
    return np.stack(faces), np.array(chances)


def drawn_covers() -> np.ndarray:
    """Things to lay over an aligned face, in BGR with their opacity."""
    rng, skin = np.random.default_rng(0), np.full((SIDE, SIDE, 3), covers.SKIN * 0.8, np.uint8)
    shapes = [SHAPES[index % len(SHAPES)] for index in range(COVERS)]
    return np.stack([np.dstack(covers.draw(skin, ALIGNED + rng.normal(0, 1, (5, 2)), rng, each)) for each in shapes])


def uniform(like: Tensor) -> Tensor:
    """One number from 0 to 1 for each picture."""
    return torch.rand(len(like), 1, 1, 1, device=like.device)


def normal(like: Tensor, *shape: int) -> Tensor:
    return torch.randn(len(like), *shape, device=like.device)


def smooth_noise(like: Tensor, *shape: int, side: int | None = None) -> Tensor:
    return functional.interpolate(normal(like, *shape), side or like.shape[-1], mode="bilinear")


def half_mirrored(pictures: Tensor) -> Tensor:
    return torch.where(uniform(pictures) < 0.5, pictures.flip(3), pictures)


def resampled(pictures: Tensor, side: int, drop: float, slip: Tensor | float, bend: Tensor | float = 0) -> Tensor:
    """The square that lies `drop` pixels below the middle. `slip` (2 x 3) and `bend` move it, in half sides."""
    steps = (torch.arange(side, device=pictures.device) * 2 + 1 - side) / pictures.shape[-1]
    moves = (torch.eye(2, 3, device=pictures.device) + slip)[..., None, None]
    grid = moves[:, :, 0] * steps + moves[:, :, 1] * (steps[:, None] + 2 * drop / pictures.shape[-1]) + moves[:, :, 2]
    return functional.grid_sample(pictures, (grid + bend).movedim(1, 3), padding_mode="border", align_corners=False)


def blended(faces: Tensor, chance: float) -> Tensor:
    """Faces mixed with one of like pose, evenly or in patches, in their own light."""
    small = functional.avg_pool2d(faces.mean(1, keepdim=True), 4)
    detail = functional.normalize((small - functional.avg_pool2d(small, 5, 1, 2))[..., 8:27, 5:25].flatten(1))
    partners = faces[(detail @ detail.T - 2 * torch.eye(len(faces), device=faces.device)).argmax(1)]
    gain = faces.std((1, 2, 3), keepdim=True) / (partners.std((1, 2, 3), keepdim=True) + 0.004)
    relit = (partners - partners.mean((2, 3), keepdim=True)) * gain + faces.mean((2, 3), keepdim=True)
    share = torch.where(uniform(faces) < 0.35, uniform(faces), torch.sigmoid(8 * smooth_noise(faces, 1, 5, 3)))
    return faces.lerp(relit, share * (uniform(faces) < chance))


def new_people(faces: Tensor) -> Tensor:
    """Faces that are blended, bent and lit anew, since the sets hold too few people to learn from."""
    faces = blended(half_mirrored(faces), 0.7)
    bend = smooth_noise(faces, 2, 7, 7, side=SIDE) * 0.04 * uniform(faces) * (uniform(faces) < 0.8)
    slip = normal(faces, 2, 3) * (0.015 + 0.015 * torch.eye(2, 3, device=faces.device))
    faces = resampled(faces, SIDE, 0, slip, bend).clamp(0, 1)
    light = torch.exp(normal(faces, 3, 1, 1) * 0.05 + smooth_noise(faces, 1, 3, 3) * 0.15)
    return (faces ** torch.exp(normal(faces, 1, 1, 1) * 0.2) * light).clamp(0, 1)


def blurred(pictures: Tensor, width: Tensor) -> Tensor:
    """Each picture under a Gaussian blur, which differs a little between across and down, as with motion."""
    steps = torch.arange(pictures.shape[-1], device=pictures.device)
    widths = width * torch.exp(normal(pictures, 2, 1, 1) * 0.15) + 0.01
    down, across = torch.softmax(-(((steps - steps[:, None]) / widths) ** 2) / 2, -1).chunk(2, 1)
    return down @ pictures @ across.mT


def hard_views(faces: Tensor, things: Tensor, covered_share: float) -> Tensor:
    """What a doorway does to a face. A cover also hides landmarks, so the alignment is worse."""
    covered = uniform(faces) < covered_share
    cloth = things[:, :3] * torch.exp(normal(faces, 1, 1, 1) * 0.15 + normal(faces, 3, 1, 1) * 0.05)
    cloth = cloth.lerp(faces.flip(0, 2), 0.4 * (uniform(faces) < 0.12).float()).clamp(0, 1)  # a print
    faces = half_mirrored(faces.lerp(cloth, things[:, 3:] * covered))
    hard = uniform(faces) < 0.5 - 0.2 * covered
    views = resampled(faces, VIEW, (SIDE - VIEW) / 2, normal(faces, 2, 3) * (0.004 + 0.012 * (hard | covered))[:, 0])
    light = torch.exp(smooth_noise(views, 1, 2, 3) * 0.35 + normal(views, 3, 1, 1) * 0.13 - uniform(views) * 0.9)
    views = torch.where(hard & (uniform(views) < 0.6), views * light + uniform(views) * 0.08, views).clamp(0, 1)
    width = (0.4 + 1.7 * uniform(views) ** 1.5) * (hard & (uniform(views) < 0.7))
    noise = (normal(views, 1, VIEW, VIEW) + normal(views, 3, VIEW, VIEW)) * uniform(views) * 0.028 * width
    views = blurred(blurred(views, width) + noise, width * 0.6)
    return torch.where(hard & (uniform(views) < 0.18), views.mean(1, keepdim=True), views).clamp(0, 1)
