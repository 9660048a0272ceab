"""`enroll` of 3,000 photos on one core and on two, by the clock on the wall. LFW's are repeated under new ids."""

import os
from itertools import cycle, islice

from timing import SHARED, cost, report, scratch

from support import FANLIGHT

PHOTOS = 3000

if __name__ == "__main__":
    cores = sorted(os.sched_getaffinity(0))
    with scratch() as root:
        (folder := root / "photos").mkdir()
        for number, photo in enumerate(islice(cycle(sorted((SHARED / "data/stills").glob("*/*"))), PHOTOS)):
            (folder / f"{number}{photo.suffix}").symlink_to(photo)
        for count in (1, 2):
            os.sched_setaffinity(0, cores[:count])
            figures = cost(root / str(count), *FANLIGHT, "enroll", folder, "--consent", "benchmark", "--json")
            report(test="enroll", photos=PHOTOS, cores=count, **figures)
