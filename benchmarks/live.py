"""The live viewer's server on benchmark E, asked what its page asks, with drawing left out."""
import http.client
import json
import math
import signal
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import release
from measure import STREW, at_most

CAMERA = (2000.0, 2000.0)  # The page starts in the middle.
NEAR = 250.0  # Metres, unless a layer is culled sooner.
Cell = tuple[str, int, int, int]  # Layer, size, x and z.


class Page:
    """Holds the cells near the camera, and asks for one thing at a time."""

    def __init__(self, recipe: Path) -> None:
        self.server = subprocess.Popen([STREW, "view", recipe, "--edit", "--port", "0"], text=True,
                                       stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert self.server.stdout
        self.url = urlsplit(self.server.stdout.readline().strip())
        self.tags: dict[Cell, str] = {}
        self.state = self.json("api/state")
        self.manifest = self.json("scene.json")
        self.ask(self.manifest["ground"]["coarse"])

    def close(self) -> None:
        self.server.send_signal(signal.SIGINT)
        self.server.wait()

    def ask(self, name: str, body: object = None) -> tuple[bytes, str]:
        connection = http.client.HTTPConnection(self.url.netloc)
        connection.request("GET" if body is None else "POST", "/strew-view/" + name,
                           None if body is None else json.dumps(body).encode(),
                           {"Origin": "http://" + self.url.netloc,
                            "Strew-Key": self.url.fragment.removeprefix("key=")})
        response = connection.getresponse()
        data = response.read()
        assert response.status < 300, data
        return data, response.headers.get("Strew-Tag", "")

    def json(self, name: str, body: object = None) -> Any:
        return json.loads(self.ask(name, body)[0])

    def near_cells(self) -> list[Cell]:
        """The nearest first."""
        found = []
        for layer in self.manifest["layers"]:
            size = layer["cell"]
            reach = min(NEAR, max(asset.get("cull", [NEAR])[-1] for asset in layer["assets"]))
            across, down = (range(int((at - reach) // size), int((at + reach) // size) + 1)
                            for at in CAMERA)
            for x in across:
                for z in down:
                    gap = math.hypot(*(max(cell * size - at, at - (cell + 1) * size, 0)
                                       for cell, at in zip((x, z), CAMERA)))
                    found += [(gap, (layer["name"], size, x, z))] if gap <= reach else []
        return [cell for _, cell in sorted(found)]

    def fetch(self, cell: Cell) -> int:
        """How many instances were sent."""
        query = dict(zip(("layer", "size", "x", "z"), cell), have=self.tags.get(cell, ""))
        data, self.tags[cell] = self.ask("api/cell?" + urlencode(query))
        return int(struct.unpack_from("<Q", data, 48)[0]) if data else 0

    def is_stale(self, cell: Cell) -> bool:
        name, size, x, z = cell
        return self.state["stale"] is None or any(
            one["layer"] == name and all(
                one["region"][axis] < (at + 1) * size and one["region"][axis + 2] > at * size
                for axis, at in enumerate((x, z)))
            for one in self.state["stale"])

    def catch_up(self) -> int:
        """Waits for the next version, and returns how many instances it took."""
        before = self.state
        self.state = self.json(f"api/state?run={before['run']}&since={before['version']}")
        assert not self.state["error"], self.state["error"]
        if self.state["scene"] != before["scene"]:
            self.manifest = self.json("scene.json")
        return sum(self.fetch(cell) for cell in self.near_cells() if self.is_stale(cell))


def first_plants(recipe: Path) -> float:
    start = time.perf_counter()
    page = Page(recipe)
    try:
        assert any(page.fetch(cell) > 0 for cell in page.near_cells())
        return time.perf_counter() - start
    finally:
        page.close()


def stroke(page: Page, turn: int) -> float:
    """Until its line is in the log and its cells have come. Two layers avoid the trees."""
    x, z = CAMERA[0] - 100 + 50 * (turn // 2 % 5), CAMERA[1] - 50 + 50 * (turn // 10)
    options = {"layer": "trees", "path": [[x + step, z] for step in range(21)], "radius": 20}
    start = time.perf_counter()
    answer = page.json("api/edit", {"command": "erase", "options": options} if turn % 2 else
                       {"command": "paint", "options": options | {"ignore_rules": True}})
    assert turn % 2 == 0 or answer["removed"] > 0
    page.catch_up()
    return time.perf_counter() - start


def rule_change(page: Page, recipe: Path, text: str, turn: int) -> float:
    start = time.perf_counter()
    recipe.write_text(text.replace("noise(380), 0.15", f"noise(380), {0.1 - turn / 20:.2f}"))
    assert page.catch_up() > 0
    return time.perf_counter() - start


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        recipe = release.write_forest(Path(folder))
        text = recipe.read_text()
        starts = [first_plants(recipe) for _ in range(5)]
        page = Page(recipe)
        try:
            cells = page.near_cells()
            print(f"{len(cells)} cells near the camera hold {sum(map(page.fetch, cells))} plants")
            strokes = [stroke(page, turn) for turn in range(30)]
            saves = [rule_change(page, recipe, text, turn) for turn in range(5)]
        finally:
            page.close()
    met = [at_most(f"{what}, in ms (the slowest took {1000 * max(times):.0f})",
                   1000 * statistics.median(times), limit)
           for what, times, limit in (("the first plants", starts, 1000),
                                      ("a 20 m stroke", strokes, 50), ("a saved rule", saves, 500))]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
