"""TOML filters, which ansible-core lacks."""

import json
import tomllib
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

_literal = partial(json.dumps, ensure_ascii=False)  # JSON's strings, numbers, booleans and lists are TOML's too


def to_toml(table: Mapping[str, Any], path: str = "") -> str:
    """One dotted key a line. A null leaves its setting at the default."""
    return "".join(
        to_toml(value, f"{path}{_key(name)}.")
        if isinstance(value, Mapping)
        else f"{path}{_key(name)} = {_literal(value)}\n"
        for name, value in sorted(table.items())
        if value is not None
    )


def _key(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else _literal(name)


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"from_toml": tomllib.loads, "to_toml": to_toml}
