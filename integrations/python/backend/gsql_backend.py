"""Builds the wheel, for pip or as `python gsql_backend.py FOLDER`. It needs only Go and a C compiler."""

import base64
import hashlib
import os
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import zipfile
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[1]
ROOT = PROJECT.parents[1]
LIBRARY = "./integrations/python/library"


class UnsupportedOperation(Exception):
    """Tells a frontend to build the wheel directly."""


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("the source distribution is the repository")


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    stem = f"{project['name']}-{project['version']}"
    # The library is loaded with ctypes, so one wheel serves every version of Python.
    tag = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
    sources = [path for path in sorted((PROJECT / "src/gsql").iterdir()) if path.suffix in (".py", ".typed")]
    files = {f"gsql/{path.name}": path.read_bytes() for path in sources} | {
        "gsql/libgsql.so": _library(),
        f"{stem}.dist-info/licenses/LICENSE": (ROOT / "LICENSE").read_bytes(),
        f"{stem}.dist-info/licenses/THIRD_PARTY_LICENSES": _run(str(ROOT / "scripts/licenses"), LIBRARY),
        f"{stem}.dist-info/METADATA": _metadata(project).encode(),
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
    }
    record = f"{stem}.dist-info/RECORD"
    files[record] = ("".join(_record_line(*each) for each in files.items()) + f"{record},,\n").encode()

    wheel = Path(wheel_directory, f"{stem}-{tag}.whl")
    wheel.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel.name


def _run(*command: str) -> bytes:
    return subprocess.check_output(command, cwd=ROOT, env=os.environ | {"CGO_ENABLED": "1"})


def _library() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "libgsql.so")
        flags = ["-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s -w"]
        _run("go", "build", *flags, "-o", str(built), LIBRARY)
        return built.read_bytes()


def _metadata(project: dict[str, Any]) -> str:
    lines = [
        "Metadata-Version: 2.4",
        f"Name: {project['name']}",
        f"Version: {project['version']}",
        f"Summary: {project['description']}",
        f"Requires-Python: {project['requires-python']}",
        "License-File: LICENSE",
        "License-File: THIRD_PARTY_LICENSES",
        *(f"Classifier: {each}" for each in project["classifiers"]),
        *(f"Requires-Dist: {each}" for each in project["dependencies"]),
    ]
    for extra, needs in project["optional-dependencies"].items():
        lines += [f"Provides-Extra: {extra}", *(f'Requires-Dist: {each}; extra == "{extra}"' for each in needs)]
    return "\n".join(lines) + "\n"


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


if __name__ == "__main__":
    print(Path(sys.argv[1], build_wheel(sys.argv[1])))
