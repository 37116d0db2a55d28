"""Set up everything from a fresh clone, then run the demo or the tests.

    python3 scripts/start.py demo [calib demo's arguments]
    python3 scripts/start.py test [pytest's arguments]

It needs only Python and pip. It keeps uv in .tools/ and calib's environment in .venv/.
"""

import ctypes.util
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOOLS = ROOT / ".tools"
OLDEST, NEWEST = (3, 11), (3, 14)  # the Pythons for which every library has wheels
HOMEBREW_PANGO = Path("/opt/homebrew/lib/libpangoft2-1.0.dylib")  # ctypes does not look there
INSTALLERS = {
    "apt-get": ["apt-get", "install", "-y", "-q", "--no-install-recommends"],
    "dnf": ["dnf", "install", "-y"],
    "brew": ["brew", "install"],
}
PACKAGES = {
    "Pango": {
        "apt-get": ["libpango-1.0-0", "libpangoft2-1.0-0", "libharfbuzz-subset0"],
        "dnf": ["pango"],
        "brew": ["weasyprint"],
    },
    "Chromium": {"apt-get": ["chromium"], "dnf": ["chromium"], "brew": ["--cask", "chromium"]},
    "libatomic": {"apt-get": ["libatomic1"], "dnf": ["libatomic"]},
}


def install(program, purpose):
    manager = next(filter(shutil.which, PACKAGES[program]), None)
    if manager is None:
        print(f"{program} is missing, and is needed {purpose}. See docs/install.md.")
        return
    sudo = ["sudo"] if manager != "brew" and os.geteuid() != 0 else []
    command = [*sudo, *INSTALLERS[manager], *PACKAGES[program][manager]]
    print(f"Installing {program}, which is needed {purpose}: {' '.join(command)}", flush=True)
    try:
        if manager == "apt-get":
            subprocess.run([*sudo, "apt-get", "update", "-q"], check=False)
        subprocess.run(command, check=True, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})
    except (OSError, subprocess.CalledProcessError):
        print(f"That failed, so calib goes on without {program}.")


def uv():
    found = shutil.which("uv", path=TOOLS / "bin")
    if found is None:
        print("Installing uv into .tools/", flush=True)
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", TOOLS, "uv"], check=True)
    return shutil.which("uv", path=TOOLS / "bin")


def lacks_pango():
    if sys.platform == "win32" or HOMEBREW_PANGO.exists():  # on Windows, PlutoPrint makes the PDFs
        return False
    return not all(map(ctypes.util.find_library, ["pangoft2-1.0", "harfbuzz-subset"]))


def python_to_use():
    """In uv's terms. It keeps .venv/ if that fits, and downloads a Python if none here does."""
    versions = ">={}.{},<{}.{}".format(*OLDEST, NEWEST[0], NEWEST[1] + 1)
    if sysconfig.get_platform() == "win-arm64":  # it lacks several wheels, but runs those for x64
        return "cpython-{}.{}-windows-x86_64".format(*NEWEST)
    fits = OLDEST <= sys.version_info[:2] <= NEWEST
    return sys.executable if fits and not (ROOT / ".venv").exists() else versions


def main(job, *arguments):
    if lacks_pango():
        install("Pango", "for PDFs")
    if job == "test" and not any(map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])):
        install("Chromium", "for the web app's tests")
    if job == "test" and sys.platform == "linux" and not ctypes.util.find_library("atomic"):
        install("libatomic", "to drive Chromium")
    run = [uv(), "run", "--frozen", "--project", ROOT, "--python", python_to_use()]
    print("Bringing .venv/ up to date", flush=True)
    if job == "demo":
        return subprocess.run([*run, "--no-dev", "calib", "demo", *arguments], check=False).returncode
    return subprocess.run([*run, "pytest", "-n", "auto", *arguments], cwd=ROOT, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:2] in (["demo"], ["test"]) else __doc__)
