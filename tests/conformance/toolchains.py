"""Builds each client's driver under build/, and gives the command that runs it."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from tests.servers import program

ROOT = Path(__file__).parents[2]
DRIVERS, BUILD = Path(__file__).with_name("drivers"), ROOT / "build/conformance"
CSHARP = [*sorted((ROOT / "clients/csharp/Runtime").glob("*.cs")), DRIVERS / "Driver.cs"]
SANITIZED = "-fsanitize=address,undefined -fno-sanitize-recover=all -Werror"


def python():
    return [sys.executable, DRIVERS / "driver.py"]


@cache
def dotnet():
    """With the compiler itself, since a project would ask NuGet for its reference packages."""
    dotnet = Path(program("dotnet")).resolve()
    compiler = max(dotnet.parent.glob("sdk/*/Roslyn/bincore/csc.dll"))
    runtime = max(dotnet.parent.glob("shared/Microsoft.NETCore.App/*"))
    libraries = max(dotnet.parent.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*")).glob("*.dll")
    driver = _folder("dotnet") / "driver.dll"
    options = ["-nologo", "-optimize", "-warnaserror", "-langversion:7.3", f"-out:{driver}"]
    _run(
        dotnet,
        compiler,
        "-define:NET5_0_OR_GREATER",
        *options,
        *(f"-r:{each}" for each in libraries),
        *CSHARP,
    )
    framework = {"name": runtime.parent.name, "version": runtime.name}
    settings = {
        "framework": framework,
        "configProperties": {"System.Globalization.Invariant": True},
    }
    driver.with_suffix(".runtimeconfig.json").write_text(json.dumps({"runtimeOptions": settings}))
    return [dotnet, driver]


@cache
def mono():
    driver = _folder("mono") / "driver.exe"
    _run(
        program("mcs"), "-optimize", "-warnaserror", "-r:System.Net.Http", f"-out:{driver}", *CSHARP
    )
    return [program("mono"), driver]


@cache
def cpp(name="cpp-sanitized", flags=SANITIZED):
    folder, cmake = _folder(name), program("cmake")
    configure = [cmake, "-S", DRIVERS, "-B", folder, f"-DCMAKE_CXX_FLAGS={flags}"]
    if subprocess.run(configure, capture_output=True).returncode:
        pytest.skip("CMake finds no C++ compiler, nlohmann_json or libcurl")
    _run(cmake, "--build", folder, "--parallel", "2")
    return [folder / "driver"]


def _folder(name):
    (BUILD / name).mkdir(parents=True, exist_ok=True)
    return BUILD / name


def _run(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
