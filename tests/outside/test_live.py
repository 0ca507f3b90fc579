"""`strew view --edit` as a real process, over real sockets."""

import concurrent.futures
import contextlib
import http.client
import json
import pathlib
import signal
import struct
import subprocess
from urllib.parse import urlencode, urlsplit

import pytest

STREW = pathlib.Path(__file__).resolve().parents[2] / "build/bin/strew"
LAYER = "Föhre & co = 100%+"
STROKE = {"command": "paint", "options": {"layer": LAYER, "at": [30, 30], "radius": 20}}


@pytest.fixture
def recipe(tmp_path):
    (tmp_path / "flat.r16").write_bytes(bytes(8))
    (tmp_path / "wood.json").write_text(json.dumps({
        "terrain": {"heightmap": "flat.r16", "size": [64, 64], "height_range": [0, 1]},
        "layers": [{"name": LAYER, "assets": ["builtin:pine"], "spacing": 3, "coverage": 0}]}))
    return tmp_path / "wood.json"


@contextlib.contextmanager
def serving(recipe):
    with subprocess.Popen([STREW, "view", recipe, "--edit"], stdout=subprocess.PIPE,
                          text=True) as server:
        try:
            yield server, urlsplit(server.stdout.readline().strip())
        finally:
            server.kill()


def ask(url, name, body=None, **headers):
    connection = http.client.HTTPConnection(url.netloc, timeout=60)
    own = {"Origin": "http://" + url.netloc, "Strew-Key": url.fragment.removeprefix("key=")}
    connection.request("POST" if body else "GET", "/strew-view/" + name,
                       json.dumps(body) if body else None, own | headers)
    response = connection.getresponse()
    return response.status, response.read()


def plants(url):
    cell = ask(url, "api/cell?" + urlencode({"layer": LAYER, "size": 64, "x": 0, "z": 0}))[1]
    return struct.unpack_from("<Q", cell, 48)[0]


def test_an_answered_edit_outlives_a_kill_and_the_server_comes_back_at_its_address(recipe):
    with serving(recipe) as (_, first):
        added = json.loads(ask(first, "api/edit", STROKE)[1])["added"]
    listed = subprocess.run([STREW, "select", recipe], capture_output=True, text=True).stdout
    assert len(listed.split()) == added > 20
    with serving(recipe) as (_, second), serving(recipe) as (_, beside):
        assert second.netloc == first.netloc != beside.netloc
        assert plants(first) == plants(beside) == added
        assert ask(first, "api/edit", STROKE)[0] == 403
    assert sorted(file.name for file in recipe.parent.iterdir()) == [
        "flat.r16", "wood.edits.jsonl", "wood.json"]


def test_it_listens_on_loopback_and_checks_the_headers_that_arrive(recipe):
    with serving(recipe) as (_, url):
        for headers in ({"Host": "elsewhere.test"}, {"Origin": "http://elsewhere.test"},
                        {"Strew-Key": "0" * 32}):
            assert ask(url, "api/edit", STROKE, **headers)[0] == 403
        assert plants(url) == 0
        sockets = pathlib.Path("/proc/net/tcp").read_text().splitlines()
        assert [row[1] for row in map(str.split, sockets)
                if row[1].endswith(f":{url.port:04X}") and row[3] == "0A"] == [
                    f"0100007F:{url.port:04X}"]


def test_a_waiting_page_hears_of_a_command_and_does_not_hold_up_ctrl_c(recipe):
    with serving(recipe) as (server, url), concurrent.futures.ThreadPoolExecutor() as pool:
        def after(state):
            return pool.submit(ask, url, f"api/state?run={state['run']}&since={state['version']}")
        waiting = after(json.loads(ask(url, "api/state")[1]))
        subprocess.run([STREW, "paint", recipe, "--layer", LAYER, "--at", "9,9", "--radius", "9"],
                       check=True)
        after(json.loads(waiting.result()[1]))
        assert plants(url) > 0
        server.send_signal(signal.SIGINT)
        assert server.wait(15) == 0
