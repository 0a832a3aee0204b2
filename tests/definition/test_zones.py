import os
import subprocess
import sys
from importlib.resources import files

ASK = """
from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

ZoneInfo("Europe/Vienna")
import spawnworker.engine.step

print(ZoneInfo("Europe/Vienna").utcoffset(datetime(2027, 1, 1)), "Moon" in available_timezones())
"""


def test_the_zones_of_the_host_play_no_part(tmp_path):
    tokyo = (files("tzdata") / "zoneinfo/Asia/Tokyo").read_bytes()
    (tmp_path / "Europe").mkdir()
    for name in ("Europe/Vienna", "Moon"):
        (tmp_path / name).write_bytes(tokyo)
    environment = os.environ | {"PYTHONTZPATH": str(tmp_path)}
    said = subprocess.check_output([sys.executable, "-c", ASK], env=environment, text=True)
    assert said == "1:00:00 False\n"
