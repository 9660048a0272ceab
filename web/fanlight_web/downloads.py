"""Sends a table as a CSV or xlsx file, in flat memory."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence

from flask import Response, abort

from fanlight.attendance import report_files
from fanlight.attendance.reports import Row
from fanlight.store import audit
from fanlight.store.database import Store
from fanlight_web.context import service, store

TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}
PART_BYTES = 65_536


def table(name: str, form: str, make: Callable[[Store], tuple[Sequence[str], Iterable[Row]]]) -> Response:
    """Send a table as a file.

    `make` gives the columns and the rows. It gets a store of its own, since the request's closes too soon.
    """
    if form not in TYPES:
        abort(404, f"A table comes as {' or '.join(TYPES)}.")
    open_store = service().open

    def parts() -> Iterator[bytes]:
        with open_store() as own:
            columns, rows = make(own)
            yield b""
            if form == "csv":
                yield from report_files.as_csv(columns, rows)
                return
            with tempfile.TemporaryFile() as file:
                report_files.write_xlsx(file, columns, rows)
                file.seek(0)
                yield from iter(lambda: file.read(PART_BYTES), b"")

    next(body := parts())  # so that a fault in what was asked for gets an error page, not a short file
    audit.note(store(), f"{name} exported")
    return Response(body, mimetype=TYPES[form], headers={"Content-Disposition": f"attachment; filename={name}.{form}"})
