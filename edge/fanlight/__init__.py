"""Fanlight names consenting people at a doorway. docs/python.md describes what this package exports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fanlight.core.errors import ConsentError, FanlightError, PhotoError
    from fanlight.core.values import Box, Match, Passage
    from fanlight.gallery.gallery import SearchResult
    from fanlight.library import FaceGallery, open_gallery

__all__ = [
    "Box",
    "ConsentError",
    "FaceGallery",
    "FanlightError",
    "Match",
    "Passage",
    "PhotoError",
    "SearchResult",
    "open_gallery",
]
_MODULES = ("core.errors", "core.values", "library")


def __getattr__(name: str) -> Any:
    """Import an exported name when it is first used, so that the command starts without NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'fanlight' has no attribute {name!r}")
    modules = (import_module(f"fanlight.{module}") for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
