"""A copy of the system that can be changed freely, and is thrown away.

It is an overlay of / whose changes go to a tmpfs of bounded size. The caller has
mount and pid namespaces of its own, so that nothing outlasts it. It keeps builds
tidy; it is no defence against hostile code.
"""

import os
import subprocess
from pathlib import Path

TOOLCHAIN = Path("/opt/ppprofiler-sweep")
# Many test suites fail, or skip tests, when root runs them.
BUILDER = "nobody"


def mount(*arguments: str | Path) -> None:
    subprocess.run(["mount", *arguments], check=True)


def enter(scratch: Path, size: str, shared: dict[Path, Path]) -> None:
    """Makes the copy this process's root. `shared` maps paths in it to ones outside,
    which are read-only."""
    mount("-t", "tmpfs", "-o", f"size={size}", "sweep", scratch)
    # Relative paths, since mount's options cannot hold every character.
    os.chdir(scratch)
    for name in ("changes", "work", "root"):
        os.mkdir(name)
    layers = "lowerdir=/,upperdir=changes,workdir=work"
    mount("-t", "overlay", "-o", layers, "sweep", "root")
    mount("-t", "proc", "proc", "root/proc")
    mount("--rbind", "/dev", "root/dev")
    mount("--bind", "-o", "ro", "/sys", "root/sys")
    os.mkdir("shm")
    os.chmod("shm", 0o1777)
    mount("--bind", "shm", "root/dev/shm")
    # In a container these two are mounts, which an overlay does not show.
    for name in ("etc/hosts", "etc/resolv.conf"):
        if Path("/", name).exists():
            Path("root", name).unlink(missing_ok=True)
            Path("root", name).write_bytes(Path("/", name).read_bytes())
    for inside, outside in shared.items():
        os.makedirs(f"root{inside}", exist_ok=True)
        mount("--bind", "-o", "ro", outside, f"root{inside}")
    # Unlike chroot, this lets tests make user namespaces and mounts of their own.
    os.chdir("root")
    mount("--move", ".", "/")
    os.chroot(".")
    os.chdir("/")

    # Installed packages start no service.
    policy = Path("/usr/sbin/policy-rc.d")
    policy.write_text("#!/bin/sh\nexit 101\n")
    policy.chmod(0o755)


def as_builder(command: list[str], seconds: float) -> list[str]:
    """The command without privileges or network. What it starts ends with it."""
    return [
        *("timeout", "--signal=KILL", str(seconds)),
        *("unshare", "--net", "--pid", "--mount-proc", "--kill-child"),
        # The shell stays, as a process 1 that reaps orphans.
        *("sh", "-c", 'ip link set lo up && "$@"; exit', "sh"),
        *("setpriv", f"--reuid={BUILDER}", "--regid=nogroup", "--clear-groups"),
        *command,
    ]
