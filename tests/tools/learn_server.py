"""Starts `hclrun learn`, and asks it what the page would."""

import http.client
import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Server:
    url: str
    port: int
    prefix: str

    def request(self, path: str, body: Any = None, method: str = "", **headers: str) -> tuple[int, str]:
        """A path that starts with a slash goes without the token."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            method = method or ("GET" if body is None else "POST")
            connection.request(method, path if path.startswith("/") else self.prefix + path, body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()

    def run(self, files: dict[str, str], place: str = "/playground", **options: Any) -> dict[str, Any]:
        status, text = self.request("run", json.dumps({"id": place, "files": files, **options}))
        assert status == 200, text
        return dict(json.loads(text))


@contextmanager
def learn(tool: Path, home: Path, *arguments: str, **environment: str) -> Iterator[Server]:
    inherited = {name: value for name, value in os.environ.items() if name != "XDG_STATE_HOME"}
    with subprocess.Popen(
        [tool, "learn", *arguments],
        cwd=home,
        env={**inherited, "HOME": str(home), **environment},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            assert process.stdout
            address = re.search(r"http://127\.0\.0\.1:(\d+)(/\w{32}/)", process.stdout.readline())
            assert address, "hclrun learn has printed no address"
            yield Server(address[0], int(address[1]), address[2])
        finally:
            process.terminate()
    assert process.returncode == 0, process.returncode
