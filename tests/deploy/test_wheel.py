import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_wheel_from_the_images_files_holds_every_file_of_both_packages(tmp_path):
    copied = re.findall(r"^COPY ([^-].*) \S+$", (ROOT / "deploy/Dockerfile").read_text(), re.M)
    for name in " ".join(copied).split():
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(ROOT / name, tmp_path)
    wanted = {
        f"{package}/{path.relative_to(tmp_path / folder)}"
        for folder, package in (("spawnworker", "spawnworker"), ("admin", "spawnworker_admin"))
        for path in (tmp_path / folder).rglob("[!.]*")
        if path.is_file()
    }

    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, check=True, capture_output=True)

    [wheel] = (tmp_path / "dist").iterdir()
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted
