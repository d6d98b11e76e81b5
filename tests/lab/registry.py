"""A registry of providers and modules, and a network mirror, over TLS on a free loopback port.

Usage: registry.py FOLDER, which holds cert.pem, key.pem, gnupg/ with the keys of "author" and
"stranger", and what is served:

    providers/NAMESPACE/TYPE/VERSION/         a package's files, or VERSION.zip as it is
    modules/NAMESPACE/NAME/SYSTEM/VERSION/    a module's files, or VERSION.location with where it is
    files/                                    anything else, as /files/NAME
    token                                     if it exists, the one that the APIs demand
    faults                                    words that make it misbehave; see `has_fault` below

It writes FOLDER/port, and a line to FOLDER/requests for each request: the path and the token.
"""

import hashlib
import io
import json
import platform
import re
import ssl
import subprocess
import sys
import tarfile
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

folder = Path(sys.argv[1])
ARCH = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
HERE, ELSEWHERE = f"linux_{ARCH}", "plan9_mips"
ROUTES = {}


def route(pattern):
    return lambda function: ROUTES.setdefault(re.compile(pattern), function)


def has_fault(word):
    return word in (folder / "faults").read_text().split()


def gpg(*arguments, text=b""):
    command = ["gpg", "--homedir", folder / "gnupg", "--batch", "--quiet", *arguments]
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, check=True).stdout


def versions_in(path):
    return sorted({re.sub(r"\.(zip|location)$", "", entry.name) for entry in (folder / path).iterdir()})


def zip_of(name, version, target):
    ready = folder / f"providers/{name}/{version}.zip"
    if ready.exists():
        return ready.read_bytes()
    package, out = folder / "providers" / name / version, io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for path in sorted(package.rglob("*")):
            if path.is_file():
                entry = zipfile.ZipInfo(str(path.relative_to(package)))
                entry.external_attr = path.stat().st_mode << 16
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
        archive.comment = target.encode()
    return out.getvalue()


def zip_name(name, version, target):
    return f"terraform-provider-{name.split('/')[1]}_{version}_{target}.zip"


def checksum(name, version, target):
    return hashlib.sha256(zip_of(name, version, target)).hexdigest()


@route(r"/\.well-known/terraform\.json")
def discovery():
    if has_fault("plain-service"):
        return {"providers.v1": "http://registry.invalid/"}
    return {"providers.v1": "/api/providers/", "modules.v1": "/api/modules/"}


@route(r"/api/providers/([^/]+/[^/]+)/versions")
def provider_versions(name):
    return {
        "versions": [{"version": version, "protocols": ["5.0"]} for version in versions_in(f"providers/{name}")],
        "warnings": ["It has moved."] if has_fault("moved") else [],
    }


@route(r"/api/providers/([^/]+/[^/]+)/([^/]+)/download/(\w+)/(\w+)")
def provider_release(name, version, system, arch):
    if has_fault("other-platform"):
        raise FileNotFoundError
    target = f"{system}_{arch}"
    keys = [] if has_fault("no-keys") else [{"ascii_armor": gpg("--armor", "--export", "author").decode()}]
    return {
        "protocols": ["4.0" if has_fault("old-protocol") else "5.0"],
        "os": system,
        "arch": arch,
        "filename": zip_name(name, version, target),
        "download_url": f"/zips/{name}/{version}/{target}?signature=hush",
        "shasums_url": f"/sums/{name}/{version}",
        "shasums_signature_url": f"/signatures/{name}/{version}",
        "shasum": checksum(name, version, ELSEWHERE if has_fault("unlisted-checksum") else target),
        "signing_keys": {"gpg_public_keys": keys},
    }


@route(r"/sums/([^/]+/[^/]+)/([^/]+)")
def sums(name, version):
    lines = (f"{checksum(name, version, target)}  {zip_name(name, version, target)}\n" for target in (HERE, ELSEWHERE))
    return "".join(lines).encode()


@route(r"/signatures/([^/]+/[^/]+)/([^/]+)")
def signature(name, version):
    if has_fault("no-signature"):
        return b"<html>Not a signature</html>"
    text = b"something else" if has_fault("wrong-signature") else sums(name, version)
    signer = "stranger" if has_fault("wrong-signer") else "author"
    then = ["--faked-system-time", "20200102T000000"]  # when every key here was valid
    return gpg(*then, "--local-user", signer, "--detach-sign", text=text)


@route(r"/zips/([^/]+/[^/]+)/([^/]+)/(\w+)")
def package(name, version, target):
    return zip_of(name, version, "changed" if has_fault("wrong-checksum") else target)


@route(r"/mirror/registry\.terraform\.io/([^/]+/[^/]+)/index\.json")
def mirror_index(name):
    return {"versions": {version: {} for version in versions_in(f"providers/{name}")}}


@route(r"/mirror/registry\.terraform\.io/([^/]+/[^/]+)/([^/]+)\.json")
def mirror_release(name, version):
    url = f"../../../../zips/{name}/{version}/{HERE}"
    return {"archives": {HERE: {"url": url, "hashes": [f"zh:{checksum(name, version, HERE)}"]}}}


@route(r"/api/modules/([^/]+/[^/]+/[^/]+)/versions")
def module_versions(name):
    return {"modules": [{"versions": [{"version": version} for version in versions_in(f"modules/{name}")]}]}


@route(r"/api/modules/([^/]+/[^/]+/[^/]+)/([^/]+)/download")
def module_location(name, version):
    given = folder / f"modules/{name}/{version}.location"
    location = given.read_text().strip() if given.exists() else f"/tarballs/{name}/{version}//*?archive=tar.gz"
    return {"location": location} if has_fault("location-in-body") else location


@route(r"/tarballs/([^/]+/[^/]+/[^/]+)/([^/]+)")
def module_tarball(name, version):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        archive.add(folder / "modules" / name / version, f"module-{version}")
    return out.getvalue()


@route(r"/files/([\w.-]+)")
def other_file(name):
    return (folder / "files" / name).read_bytes()


class Registry(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def send_download(self, body):
        half = len(body) // 2
        if has_fault("cut") or has_fault("cut-once"):
            (folder / "faults").write_text((folder / "faults").read_text().replace("cut-once", ""))
            self.answer(200, body[:half], Content_Length=len(body))
            self.close_connection = True
        elif has_fault("slow"):
            self.answer(200, body[:half], Content_Length=len(body))
            while has_fault("slow"):
                time.sleep(0.05)
            self.wfile.write(body[half:])
        elif has_fault("huge"):
            self.answer(200, Content_Length=5 << 30)
        elif has_fault("plain-redirect"):
            self.answer(302, Location=f"http://127.0.0.1:{server.server_port}{self.path}")
        else:
            self.answer(200, body)

    def send_result(self, path, result):
        if isinstance(result, str):
            self.answer(204, X_Terraform_Get=result)
        elif isinstance(result, dict) and has_fault("portal"):
            self.answer(200, b"<html>Please log in</html>")
        elif isinstance(result, dict) and has_fault("huge-answer"):
            self.answer(200, Content_Length=33 << 20)
        elif isinstance(result, dict):
            self.answer(200, json.dumps(result).encode(), Content_Type="application/json")
        elif path.startswith(("/zips/", "/tarballs/")):
            self.send_download(result)
        else:
            self.answer(200, result)

    def do_GET(self):
        path, token = self.path.partition("?")[0], self.headers.get("Authorization", "").removeprefix("Bearer ")
        with (folder / "requests").open("a") as requests:
            print(path, token or "-", file=requests)
        demanded = folder / "token"
        if path.startswith(("/api/", "/mirror/")) and demanded.exists() and token != demanded.read_text().strip():
            return self.answer(401)
        try:
            for pattern, function in ROUTES.items():
                if match := pattern.fullmatch(path):
                    return self.send_result(path, function(*match.groups()))
        except FileNotFoundError:
            pass
        self.answer(404)


server = ThreadingHTTPServer(("127.0.0.1", 0), Registry)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
server.socket = context.wrap_socket(server.socket, server_side=True)
(folder / "port").write_text(f"{server.server_port}\n")
server.serve_forever()
