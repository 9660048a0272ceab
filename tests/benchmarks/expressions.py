"""Each method's time for a face, and the command's for a folder, beside the peer's."""

import shlex
from pathlib import Path

from timing import PEER, SHARED, cost, cpu_ms, report

import cv2

from crowds import crop
from fanlight.agent.expressions import site_reader
from fanlight.core.labels import METHOD_NAMES
from fanlight.demo.cast import COATS
from fanlight.harvest.align import ALIGNED
from support import FANLIGHT

if __name__ == "__main__":
    faces = [cv2.cvtColor(crop(role), cv2.COLOR_BGR2GRAY) for role in COATS]
    for method in METHOD_NAMES:
        (reader := site_reader(Path("nowhere"), method)).read(faces[0], ALIGNED)
        report(
            test="expression",
            method=method,
            ms=cpu_ms(lambda face, reader=reader: reader.read(face, ALIGNED), faces * 25)[1],
        )
    for name, command in (("fanlight", FANLIGHT), ("peer", shlex.split(PEER or ""))):
        for folder, options in (("expressions/*", ["--cropped"]), ("stills/gallery", [])) if command else ():
            photos = sorted(SHARED.glob(f"data/{folder}/*"))
            report(
                test="expression command",
                program=name,
                photos=len(photos),
                **cost("nowhere", *command, "expression", *photos, *options, "--json"),
            )
