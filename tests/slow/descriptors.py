"""Prints the machine, its NumPy, and a digest of each fixed-point descriptor of each picture in an .npz file."""

import hashlib
import json
import platform
import sys

import numpy as np

from fanlight.features import hog, lbp, pwld, wld

digests = {
    f"{describe.__name__} of {name}": hashlib.sha256(describe(grey).tobytes()).hexdigest()
    for name, grey in np.load(sys.argv[1]).items()
    for describe in (lbp.lbp, hog.hog, wld.wld, pwld.pwld)
}
print(json.dumps({"machine": platform.machine(), "numpy": np.__version__, "digests": digests}))
