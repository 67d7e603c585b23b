"""An npm registry and a Python index on loopback, in which every name is a package that prints it.

Usage: registry.py PORT. Each request is a line on standard error.
"""

import gzip
import hashlib
import io
import json
import sys
import tarfile
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = int(sys.argv[1])


def tarball(name: str) -> bytes:
    files = {
        "package.json": json.dumps({"name": name, "version": "1.0.0"}),
        "index.js": f"console.log('{name}')",
    }
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo(f"package/{path}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return gzip.compress(packed.getvalue(), mtime=0)


def packument(name: str) -> bytes:
    dist = {
        "tarball": f"http://127.0.0.1:{PORT}/{name}/-/{name}-1.0.0.tgz",
        "shasum": hashlib.sha1(tarball(name)).hexdigest(),
    }
    versions = {"1.0.0": {"name": name, "version": "1.0.0", "dist": dist}}
    document = {"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": versions}
    return json.dumps(document).encode()


def wheel(name: str) -> bytes:
    info = f"{name}-1.0.dist-info"
    files = {
        f"{name}.py": f"print('{name}')",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, text in files.items():
            archive.writestr(zipfile.ZipInfo(path), text)
    return packed.getvalue()


def answer(path: str) -> tuple[str, bytes]:
    parts = path.strip("/").split("/")
    if path.endswith(".whl"):
        return "application/zip", wheel(parts[1])
    if parts[0] == "simple":
        file = f"{parts[1]}-1.0-py3-none-any.whl"
        return "text/html", f'<a href="{file}">{file}</a>'.encode()
    if path.endswith(".tgz"):
        return "application/gzip", tarball(parts[0])
    return "application/json", packument(parts[0])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        kind, body = answer(self.path)
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET


ThreadingHTTPServer(("127.0.0.1", PORT), Handler).serve_forever()
