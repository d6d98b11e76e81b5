"""What the language server's suites share. `|` marks the cursor."""

import sys
import tempfile
import unittest
from pathlib import Path

from lsp_client import Client, RequestError, edited, offset_of

TOOL = str(Path(sys.argv.pop(1)).resolve())


class ServerCase(unittest.TestCase):
    files = {}  # on disk, by name

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(suffix=" é")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        for name, text in self.files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        self.client = Client(TOOL, self.folder)
        self.capabilities = self.client.initialize()["capabilities"]

    def tearDown(self):
        self.client.stop()
        on_disk = {str(p.relative_to(self.folder)): p.read_text() for p in self.folder.rglob("*") if p.is_file()}
        self.assertEqual(on_disk, self.files)

    def ask(self, method, text, name="main.prov", **params):
        self.client.put(name, text.replace("|", "", 1))
        return self.client.ask(method, name, text.index("|"), **params)

    def text_of(self, uri):
        name = next(name for name in [*self.client.texts, *self.files] if self.client.uri(name) == uri)
        return name, self.client.texts.get(name, self.files.get(name))

    def shown(self, location):
        """As "file:line:text"."""
        name, text = self.text_of(location["uri"])
        start, end = location["range"]["start"], location["range"]["end"]
        return f"{name}:{start['line'] + 1}:{text[offset_of(text, start) : offset_of(text, end)]}"

    def applied(self, edit):
        return {self.text_of(uri)[0]: edited(self.text_of(uri)[1], edits) for uri, edits in edit["changes"].items()}

    def errors(self, name):
        """The text that each of a file's diagnostics marks, once all have arrived."""
        with self.assertRaises(RequestError):
            self.client.request("no/such")
        uri = self.client.uri(name)
        return [self.shown({"uri": uri, **found}) for found in self.client.problems(name)]

    def labels(self, text, name="main.prov"):
        return {item["label"] for item in self.ask("completion", text, name)["items"]}


def local(expression):
    return f"locals {{\n  x = {expression}\n}}\n"


def run_suite():
    result = unittest.main(exit=False).result
    failed = len({getattr(case, "test_case", case).id() for case, _ in result.failures + result.errors})
    print(f"{result.testsRun - failed} passed, {failed} failed")
    sys.exit(failed > 0)
