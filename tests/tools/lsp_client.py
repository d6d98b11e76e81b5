"""A small client of the Language Server Protocol, for the tests and the benchmark."""

import json
import subprocess
from pathlib import Path
from typing import Any

HINT = 4


class RequestError(Exception):
    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(error["message"])
        self.code = error["code"]


def position(text: str, offset: int) -> dict[str, int]:
    lines = text[:offset].split("\n")
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def offset_of(text: str, place: dict[str, int]) -> int:
    lines = text.split("\n")
    start = lines[place["line"]].encode("utf-16-le")[: 2 * place["character"]].decode("utf-16-le")
    return sum(len(line) + 1 for line in lines[: place["line"]]) + len(start)


def edited(text: str, edits: list[dict[str, Any]]) -> str:
    for edit in sorted(edits, key=lambda edit: -offset_of(text, edit["range"]["start"])):
        start, end = (offset_of(text, edit["range"][side]) for side in ("start", "end"))
        text = text[:start] + edit["newText"] + text[end:]
    return text


class Client:
    def __init__(self, tool: str, folder: Path, env: dict[str, str] | None = None, flags: tuple[str, ...] = ()) -> None:
        self.folder = folder
        self.process = subprocess.Popen(
            [tool, "lsp", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, cwd="/"
        )
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.texts: dict[str, str] = {}
        self.diagnostics: dict[str, list[dict[str, Any]]] = {}
        self.counter = 0

    def uri(self, name: str) -> str:
        return name if name.startswith("untitled:") else (self.folder / name).as_uri()

    def write(self, data: bytes) -> None:
        self.input.write(data)
        self.input.flush()

    def write_content(self, content: bytes) -> None:
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(content), content))

    def send(self, method: str, params: Any = None, **rest: Any) -> None:
        self.write_content(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **rest}).encode())

    def receive(self) -> Any:
        header = self.output.readline()
        assert header.startswith(b"Content-Length: ") and self.output.readline() == b"\r\n", "the server has gone"
        message = json.loads(self.output.read(int(header.split()[1])))
        if message.get("method") == "textDocument/publishDiagnostics":
            self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
        return message

    def answer(self) -> Any:
        while "method" in (message := self.receive()):
            pass
        if "error" in message:
            raise RequestError(message["error"])
        return message["result"]

    def request(self, method: str, params: Any = None) -> Any:
        self.send(method, params, id=1)
        return self.answer()

    def initialize(self, **capabilities: Any) -> Any:
        result = self.request("initialize", {"rootUri": self.folder.as_uri(), "capabilities": capabilities})
        self.send("initialized", {})
        return result

    def put(self, name: str, text: str) -> list[dict[str, Any]]:
        """Opens or changes a document, and waits for its errors and warnings."""
        self.counter += 1
        document = {"uri": self.uri(name), "version": self.counter}
        if name in self.texts:
            self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        else:
            self.send("textDocument/didOpen", {"textDocument": {**document, "languageId": "prov", "text": text}})
        self.texts[name] = text
        while self.receive()["params"].get("version") != self.counter:
            pass
        return self.problems(name)

    def problems(self, name: str) -> list[dict[str, Any]]:
        return [found for found in self.diagnostics.get(self.uri(name), []) if found["severity"] != HINT]

    def hints(self, name: str) -> list[dict[str, Any]]:
        return [found for found in self.diagnostics.get(self.uri(name), []) if found["severity"] == HINT]

    def close_document(self, name: str) -> None:
        del self.texts[name]
        self.send("textDocument/didClose", {"textDocument": {"uri": self.uri(name)}})

    def ask(self, method: str, name: str, offset: int = 0, **params: Any) -> Any:
        here = position(self.texts[name], offset)
        place = {"textDocument": {"uri": self.uri(name)}, "position": here, "range": {"start": here, "end": here}}
        return self.request(f"textDocument/{method}", place | params)

    def stop(self) -> None:
        """Fails unless the server exits cleanly, which under a sanitizer also means with no leak."""
        self.request("shutdown")
        self.send("exit")
        self.process.communicate()
        assert self.process.returncode == 0, f"the server's exit status is {self.process.returncode}"
