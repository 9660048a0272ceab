"""The schema, as the steps that build it. They run in the order in which their modules are imported.

sqlite-utils records a step by its function's name, so a released step is never renamed or edited: add another.
"""

from fanlight.store.migrations import gallery, hits, log, page, sync  # noqa: F401
from fanlight.store.migrations.steps import migrations

__all__ = ["migrations"]
