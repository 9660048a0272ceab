"""`enroll` and `search` over data/stills, beside the peer.

Start-up counts. The programs take turns and each keeps its best round, since a busy machine only slows one down.
"""

import shlex

from timing import PEER, SHARED, cost, report, scratch

from support import FANLIGHT

VERBS = {"enroll": ("gallery", "--consent", "benchmark"), "search": ("probes",)}  # the folder, then options
ROUNDS = 3


def photos_per_cpu_s(program):
    with scratch() as data:
        for verb, (folder, *options) in VERBS.items():
            photos = sorted((SHARED / "data/stills" / folder).iterdir())
            yield (len(photos) / cost(data, *program, verb, *photos, *options, "--json")["cpu_s"])


if __name__ == "__main__":
    programs = {"fanlight": FANLIGHT} | ({"peer": shlex.split(PEER)} if PEER else {})
    rounds = [{name: list(photos_per_cpu_s(program)) for name, program in programs.items()} for _ in range(ROUNDS)]
    for place, verb in enumerate(VERBS):
        report(
            test=verb, photos_per_cpu_s={name: round(max(each[name][place] for each in rounds), 1) for name in programs}
        )
