"""A second host: a network namespace, joined to this one by a veth pair that can be cut.

The namespace has no name and lasts as long as its processes, so it cannot be left behind.
"""

import os
import shutil
import subprocess
from contextlib import contextmanager
from ipaddress import IPv4Address
from pathlib import Path

from spawnworker.local.supervisor import Child

_NOBODY = "02:00:00:00:00:00"


def is_permitted():
    if not all(map(shutil.which, ("ip", "unshare", "nsenter"))):
        return False
    attempt = ["unshare", "--net", "ip", "link", "add", "type", "veth"]
    return subprocess.run(attempt, capture_output=True).returncode == 0


class FarHost:
    def __init__(self, supervisor, log):
        holder = supervisor.start(Child("namespace", ["unshare", "--net", "sleep", "inf"], log))
        pid = holder.process.pid
        holder.wait_until(lambda: _namespace(pid) != _namespace(os.getpid()))
        self.entering = ["nsenter", f"--target={pid}", "--net"]
        # A /30 of the range that is set aside for tests of networks.
        subnet = IPv4Address("198.18.0.0") + pid % 2**15 * 4
        self.near_address, self.address = str(subnet + 1), str(subnet + 2)
        link = f"chaos{pid}"
        self._ends = [
            ([], link, self.near_address, self.address),
            (self.entering, "far", self.address, self.near_address),
        ]
        _ip([], f"link add {link} type veth peer name far netns {pid}")
        for side, device, own, _ in self._ends:
            _ip(side, f"address add {own}/30 dev {device}")
            _ip(side, f"link set {device} up")

    @contextmanager
    def cut_off(self):
        """Frames go to a wrong address, so they vanish with no error at either end."""
        for side, device, _, peer in self._ends:
            _ip(side, f"neighbour replace {peer} lladdr {_NOBODY} dev {device}")
        yield
        for side, device, _, peer in self._ends:
            _ip(side, f"neighbour delete {peer} dev {device}")


def _namespace(pid):
    return Path(f"/proc/{pid}/ns/net").readlink()


def _ip(side, arguments):
    subprocess.run([*side, "ip", *arguments.split()], check=True)
