"""`harvest`."""

from pathlib import Path

import click

from fanlight.cli.options import ANY_PATH, Site, json_option, with_site
from fanlight.cli.output import emit, say, with_progress


@click.command()
@click.argument("video")
@click.option("--out", required=True, type=ANY_PATH, metavar="DIR", help="A new or empty folder.")
@json_option
@with_site
def harvest(site: Site, video: str, out: Path, as_json: bool) -> None:
    """Collect the faces in a video as a data set, for `search --in`.

    This saves the faces of people who are not enrolled: be sure that you may.
    """
    from fanlight.agent.collecting import collect
    from fanlight.capture.choose import open_source

    tracks = []
    with open_source(video, site.settings) as source:
        for row in with_progress(collect(source, site.settings, out), None, "Harvesting"):
            tracks.append(row["track"])
            if as_json:
                emit(row | {"file": str(out / row["file"])})
    if not as_json:
        say(f"Faces saved in {out}: {len(tracks)}. Tracks: {len(set(tracks))}.")
