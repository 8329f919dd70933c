#!/usr/bin/env python3
"""Renders the thumbnail of each place and lesson, or of the examples that are named, or "lessons". It needs ffmpeg."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TOOLS = Path(__file__).resolve().parent
ASSETS = TOOLS.parent / "assets" / "examples"
WIDTH, HEIGHT = 352, 198  # a card of the gallery at a scale of 2
# What shows an example at its best, beyond its places' own values.
FLAGS = {"shaders": ["--time=2"], "mandel": ["--samples=1"]}


def stem_of(title: str) -> str:
    """As in app/core/places.cpp."""
    return "-".join(re.findall("[a-z0-9]+", title.lower()))


def render(example: str, values: dict[str, str], thumbnail: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        large = Path(scratch) / "large.png"
        flags = [f"--{name}={value}" for name, value in values.items()] + FLAGS.get(example, [])
        program = os.environ.get("HATVIZ", TOOLS / "run")
        output = [f"--resolution={2 * WIDTH}x{2 * HEIGHT}", "--iterations=1", f"--output={large}"]
        subprocess.run([program, "--headless", example, *flags, *output], check=True, stdout=subprocess.DEVNULL)
        jpeg = ["-vf", f"scale={WIDTH}:{HEIGHT}:flags=area", "-pix_fmt", "yuvj420p", "-q:v", "6", "-bitexact"]
        subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", large, *jpeg, thumbnail], check=True)


def render_lesson(path: Path) -> None:
    """The view of its second step, with that step's overlay."""
    lesson = json.loads(path.read_text())
    values = {"backend": "emu"}
    for step in lesson["steps"][:2]:
        values |= step.get("parameters", {}) | {name: step[name] for name in ("kernel", "overlay") if name in step}
    print(path.name, flush=True)
    render(lesson["example"], values, path.with_suffix(".jpg"))


def main(examples: list[str]) -> None:
    for example in examples or [*sorted(path.parent.name for path in ASSETS.glob("*/places.json")), "lessons"]:
        if example == "lessons":
            for path in sorted((ASSETS.parent / "lessons").glob("*.json")):
                render_lesson(path)
            continue
        folder = ASSETS / example / "thumbnails"
        folder.mkdir(exist_ok=True)
        places = json.loads((ASSETS / example / "places.json").read_text())
        wanted = {folder / f"{stem_of(place['title'])}.jpg": place["parameters"] for place in places}
        for thumbnail, values in wanted.items():
            print(thumbnail.relative_to(ASSETS), flush=True)
            render(example, values, thumbnail)
        for stale in set(folder.iterdir()) - set(wanted):
            stale.unlink()


if __name__ == "__main__":
    main(sys.argv[1:])
