"""`clients/python` is the client alone. `.ci/run` also installs it into an empty environment."""

import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCE, FOLDER = Path("spawnworker/client"), Path("clients/python")


def test_its_wheel_holds_the_client_and_nothing_else(tmp_path):
    for folder in (SOURCE, FOLDER):
        litter = shutil.ignore_patterns("__pycache__", "build", "*.egg-info")
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=litter)
    build = [sys.executable, "-c", "import setuptools.build_meta as b; b.build_wheel('dist')"]
    subprocess.run(build, cwd=tmp_path / FOLDER, check=True, capture_output=True)

    [wheel] = (tmp_path / FOLDER / "dist").iterdir()
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == {f"{SOURCE}/{file.name}" for file in (tmp_path / SOURCE).iterdir()}


def test_it_needs_just_what_it_imports_at_the_servers_versions():
    server, client = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (ROOT, ROOT / FOLDER)
    )
    source = "\n".join(file.read_text() for file in (ROOT / SOURCE).glob("*.py"))
    imported = set(re.findall(r"^ *(?:import (\w+)|from (\w+)[\w.]* import )", source, re.M))
    libraries = set(map("".join, imported)) - sys.stdlib_module_names - {"spawnworker"}

    assert {each.partition(">")[0] for each in client["dependencies"]} == libraries
    assert set(client["dependencies"]) <= set(server["dependencies"])
    assert client["version"] == server["version"]
