"""Headless Chromium, driven through the DevTools protocol on a pair of pipes."""

import base64
import fcntl
import json
import os
import select
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 60
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39, "a": 65}
MODIFIERS = {"Control": 2, "Shift": 8}


class Page:
    def __init__(self, commands: int, replies: int) -> None:
        self.commands, self.replies = commands, replies
        self.unread = b""
        self.last_id = 0
        self.session: dict[str, str] = {}
        self.requests: list[str] = []
        self.errors: list[str] = []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = {"sessionId": self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.unread:
            assert select.select([self.replies], [], [], PATIENCE_SECONDS)[0], "Chromium does not answer"
            data = os.read(self.replies, 1 << 20)
            assert data, "Chromium has ended"
            self.unread += data
        message, _, self.unread = self.unread.partition(b"\0")
        return dict(json.loads(message))

    def call(self, method: str, **params: Any) -> dict[str, Any]:
        self.last_id += 1
        command = {"id": self.last_id, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while (message := self.receive()).get("id") != self.last_id:
            event, details = message.get("method"), message.get("params", {})
            if event == "Network.requestWillBeSent":
                self.requests.append(details["request"]["url"])
            elif event == "Runtime.exceptionThrown" or (event == "Log.entryAdded" and details["entry"]["level"] == "error"):
                self.errors.append(json.dumps(details))
        assert "error" not in message, message
        return dict(message["result"])

    def evaluate(self, script: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def wait(self, condition: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.evaluate(f"Boolean({condition})"):
            assert time.monotonic() < deadline, f"never: {condition}\n{self.errors}\n{self.texts('body')}"
            time.sleep(0.03)

    def open(self, url: str) -> None:
        for address in ("about:blank", url):
            self.call("Page.navigate", url=address)
            self.wait(f"location.href.startsWith({json.dumps(address[:5])}) && document.readyState === 'complete'")

    def display(self, width: int, height: int, *, dark: bool = False, phone: bool = False) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=phone)
        self.call("Emulation.setTouchEmulationEnabled", enabled=phone)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def texts(self, selector: str) -> list[str]:
        """Of the elements that can be seen."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return list(self.evaluate(f"{found}.filter(e => e.checkVisibility()).map(e => e.textContent.trim())"))

    def click(self, selector: str) -> None:
        x, y = self.evaluate(
            f"""(found => {{
                found.scrollIntoView({{ block: "center" }});
                const box = found.getClientRects()[0];
                return [box.x + box.width / 2, box.y + box.height / 2];
            }})(document.querySelector({json.dumps(selector)}))"""
        )
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, *keys: str) -> None:
        """Each is such as "Tab" or "Control+Enter"."""
        for *held, key in (chord.split("+") for chord in keys):
            event = {"key": key, "windowsVirtualKeyCode": KEY_CODES[key], "modifiers": sum(MODIFIERS[m] for m in held)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text="\r" if key == "Enter" and not held else "", **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def type(self, text: str) -> None:
        for character in text:
            self.call("Input.dispatchKeyEvent", type="char", text=character)

    def paste(self, text: str) -> None:
        self.call("Input.insertText", text=text)

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


@contextmanager
def chromium() -> Iterator[Page]:
    # Chromium reads its commands from descriptor 3, and answers on 4.
    their_commands, commands = os.pipe()
    replies, their_replies = os.pipe()
    theirs = [fcntl.fcntl(fd, fcntl.F_DUPFD, 10) for fd in (their_commands, their_replies)]
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(prefix="chromium-", ignore_cleanup_errors=True) as home:
        start = f'exec chromium "$@" 3<&{theirs[0]} 4>&{theirs[1]}'
        process = subprocess.Popen(
            ["bash", "-c", start, "bash", *FLAGS, *sandbox, f"--user-data-dir={home}/profile"],
            env={**os.environ, "HOME": home},
            pass_fds=theirs,
            stderr=subprocess.DEVNULL,
        )
        for fd in (their_commands, their_replies, *theirs):
            os.close(fd)
        try:
            yield Page(commands, replies)
        finally:
            process.terminate()
            process.wait()
            os.close(commands)
            os.close(replies)
