"""The schema, as the steps that build it. They run in the order of the numbers in their modules' names.

A step is recorded by its function's name, so a released one is never renamed or edited: add another. A released table
or column is never renamed or dropped either, because a rollback reads the newer database with the older code.
"""

import importlib
import pkgutil

from fanlight.store.migrations.steps import later_steps, migrations

for _name in sorted(module.name for module in pkgutil.iter_modules(__path__)):
    importlib.import_module(f"{__name__}.{_name}")

__all__ = ["later_steps", "migrations"]
