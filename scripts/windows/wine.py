"""A throwaway Windows under Wine, with calib-windows.zip unzipped in it."""

import os
import subprocess
import zipfile
from contextlib import contextmanager

PATIENCE = int(os.environ.get("CALIB_WINE_PATIENCE", 300))  # seconds for any one step
# The user's browser is a command that notes the address that it is given.
BROWSER = r"""REGEDIT4
[-HKEY_CLASSES_ROOT\http\shell\open]
[HKEY_CLASSES_ROOT\http\shell\open\command]
@="cmd.exe /c echo \"%1\" > C:\\opened.txt"
"""


class Windows:
    def __init__(self, folder):
        self.drive = folder / "drive_c"
        self.home = self.drive / "Zoë's Téléchargements (new) & old"
        self.program = self.home / "calib-windows"
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),  # or else Wine's Documents would be the host's own
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(folder),
            "WINEDEBUG": "-all",
            # NumPy needs Microsoft's own C runtime. The rest would wait for a click, or make menus.
            "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe,winemenubuilder.exe,mscoree,mshtml=d",
            # Another Python's settings, which the zip must ignore.
            "PYTHONHOME": "C:\\elsewhere",
        }

    def install(self, archive):
        (self.drive.parent / "Documents").mkdir(parents=True)
        self._host("wineserver", "--persistent")
        self._host("wine", "winecfg", "-v", "win10")
        (self.drive / "browser.reg").write_text(BROWSER)
        self._host("wine", "reg", "import", "C:\\browser.reg")
        # Wine 8 lacks ProcessPrng, which Rust's extensions call. An older function does the same.
        exports, empty = self.drive / "exports.def", self.drive / "empty.o"
        exports.write_text("LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
        library = self.drive / "windows" / "system32" / "bcryptprimitives.dll"
        self._host("x86_64-w64-mingw32-as", "-o", empty, os.devnull)
        self._host("x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", library, empty, exports)
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(self.program)

    def _host(self, *command, check=True):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(command, env=self.environment, timeout=PATIENCE, check=check, **quiet)

    def start(self, program, *arguments):
        """In the folder `home`. Its output comes through pipes, since Wine 8's Python cannot use a file."""
        command = ["wine", f"calib-windows\\{program}", *arguments]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(command, cwd=self.home, env=self.environment, encoding="utf-8", **pipes)

    def run(self, program, *arguments):
        process = self.start(program, *arguments)
        out, errors = process.communicate(timeout=PATIENCE)
        assert process.returncode == 0, out + errors
        return subprocess.CompletedProcess(arguments, 0, out, errors)

    def calib(self, *arguments):
        return self.run("calib.cmd", *arguments)

    def python(self, program, *arguments):
        return self.run("python\\python.exe", "-c", program, *arguments).stdout

    def stop(self):
        """Ends this Windows' processes, and no others."""
        self._host("wineserver", "--kill", check=False)


@contextmanager
def windows_with(archive, folder):
    windows = Windows(folder)
    try:
        windows.install(archive)
        yield windows
    finally:
        windows.stop()
