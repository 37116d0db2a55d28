"""Build dist/calib-windows.zip on Linux or macOS, from conda-forge's Python and the wheels in uv.lock.

    python3 scripts/windows/build.py

It needs uv and micromamba.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
ZIP = ROOT / "dist" / "calib-windows.zip"
PYTHON = "3.13"
# Explorer stops at 259 characters, which leaves 139 for the folder that the user unzips to.
LONGEST_PATH = 120
# Nobody can install Pango into this Python, so WeasyPrint would never load.
UNUSED_LIBRARIES = ["weasyprint"]
UNUSED_PACKAGES = {"pip", "tk", "ca-certificates", "tzdata", "python_abi", "vc"}  # conda-forge's
UNUSED_FILES = [
    *("DLLs/_tkinter.pyd", "DLLs/_test*", "DLLs/_ctypes_test.pyd"),
    "DLLs/_wmi.pyd",  # `platform` gets its answers without it, and Wine aborts in it
    *(f"Lib/{name}" for name in ("ensurepip", "idlelib", "test", "tkinter", "turtledemo", "venv")),
    "Lib/site-packages/bin",
    "Lib/site-packages/*/**/tests",
    "Lib/site-packages/PIL/_avif*.pyd",
    "Lib/site-packages/arviz_base/example_data/data",
    "Lib/site-packages/statsmodels/datasets/**/*.csv",
    "Lib/site-packages/calib_audit-*/direct_url.json",  # it names the folder that it was built in
    *(f"**/*.{suffix}" for suffix in ("lib", "pdb", "pxd", "pyx", "a")),
    "**/__pycache__",
]
# PlutoPrint's DLL holds these, but its wheel lacks their licences, so conda-forge's packages supply them.
INSIDE_PLUTOPRINT = "cairo fontconfig freetype harfbuzz icu libcurl libjpeg-turbo libpng libwebp-base pixman"
LICENCE = re.compile("licen[cs]e|copying|notice", re.IGNORECASE)


def run(*command, **options):
    subprocess.run(command, check=True, timeout=900, **options)


def from_conda(folder, *request):
    """Installs into the folder, and gives each package's record."""
    run(
        "micromamba", "create", "-y", "-q", "-p", folder, "--override-channels", "-c", "conda-forge", *request
    )
    records = (json.loads(file.read_bytes()) for file in folder.glob("conda-meta/*.json"))
    return [record for record in records if record["name"] not in UNUSED_PACKAGES]


def copy_python(conda, records, python):
    """Every DLL goes beside python.exe, where Windows looks before anything on the user's PATH."""
    for record in records:
        for file in map(Path, record["files"]):
            if file.parts[0] in ("Lib", "DLLs") or file.name == "python.exe":
                copy(conda / file, python / file)
            elif file.suffix == ".dll":
                copy(conda / file, python / file.name)
    # This file makes Python ignore any other Python's settings and packages, in the jobs that it starts too.
    (python / "python._pth").write_text("Lib\nDLLs\nimport site\n")


def install_wheels(packages, scratch):
    locked, pruned = scratch / "pylock.toml", [f"--prune={name}" for name in UNUSED_LIBRARIES]
    run("uv", "export", "-q", "--frozen", "--no-dev", "--no-emit-project", *pruned, "-o", locked, cwd=ROOT)
    run("uv", "build", "-q", "--wheel", "--out-dir", scratch, ROOT)
    install = ["uv", "pip", "install", "-q", "--no-config", "--only-binary=:all:", "--target", packages]
    install += ["--python", scratch / "here", "--python-platform=windows", "--no-deps"]
    run(*install, "--preview-features=pylock", "-r", locked)
    run(*install, *scratch.glob("*.whl"))


def conda_licences(records, licences):
    for record in records:
        info, folder = Path(record["extracted_package_dir"], "info"), licences / record["name"]
        copy(info / "about.json", folder / "About.txt")
        join_licences(info, [file for file in info.glob("licenses/**/*") if file.is_file()], folder)


def wheel_licences(packages, licences):
    for record in packages.glob("*.dist-info"):
        names = [line.partition(",")[0] for line in (record / "RECORD").read_text("utf-8").splitlines()]
        texts = [name for name in names if LICENCE.search(name) and not name.endswith((".py", ".pyi"))]
        folder = licences / record.stem
        copy(record / "METADATA", folder / "About.txt")  # its authors, its licence's name and its source
        join_licences(packages, [packages / name for name in texts], folder)
        remove(record / "licenses")  # some of its paths are very long


def join_licences(base, files, folder):
    headed = (f"==== {file.relative_to(base)} ====\n\n".encode() + file.read_bytes() for file in files)
    if files:
        (folder / "Licence.txt").write_bytes(b"\n\n".join(headed))
    elif folder.name != "libsqlite":  # which is in the public domain
        raise SystemExit(f"{folder.name} comes with no licence.")


def compile_bytecode(python, compiler):
    """Unchecked, because unzipping changes the files' times, which would make all of it look stale."""
    options = ["-q", "-j0", "--invalidation-mode=unchecked-hash", "-s", python]
    run(compiler, "-W", "ignore", "-m", "compileall", *options, python / "Lib")


def copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def remove(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def pack(folder):
    names = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    if too_long := [name for name in names if len(name) > LONGEST_PATH]:
        raise SystemExit(f"These paths are too long for Windows: {too_long}")
    ZIP.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(ZIP, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in names:
            archive.write(folder / name, name)
    unzipped = sum(file.file_size for file in archive.filelist)
    print(f"Wrote {ZIP}: {ZIP.stat().st_size / 1e6:.0f} MB, {unzipped / 1e6:.0f} MB in {len(names)} files")


def build(scratch):
    folder = scratch / "calib"
    python, licences = folder / "python", folder / "Licences"
    packages = python / "Lib" / "site-packages"
    from_conda(scratch / "here", f"python={PYTHON}")  # bytecode is the same on every system
    records = from_conda(scratch / "windows", "--platform=win-64", f"python={PYTHON}")
    inside = from_conda(scratch / "inside", "--no-deps", *INSIDE_PLUTOPRINT.split())
    copy_python(scratch / "windows", records, python)
    install_wheels(packages, scratch)
    conda_licences(records, licences)
    conda_licences(inside, licences / "Inside PlutoPrint")
    wheel_licences(packages, licences)
    copy(ROOT / "LICENSE", licences / "calib.txt")
    shutil.copytree(
        ROOT / "templates" / "fonts", licences / "Typefaces", ignore=shutil.ignore_patterns("*.ttf")
    )
    for pattern in UNUSED_FILES:
        for path in list(python.glob(pattern)):
            remove(path)
    compile_bytecode(python, scratch / "here" / "bin" / "python")
    libraries = os.environ | {"PYTHONPATH": str(packages)}  # its Markdown reader is pure Python
    run(scratch / "here" / "bin" / "python", "-B", HERE / "manual.py", folder / "Manual", env=libraries)
    copy(HERE / "start_calib.py", python / "start_calib.py")
    for file in [*HERE.glob("*.cmd"), *HERE.glob("*.txt")]:
        (folder / file.name).write_text(file.read_text("ascii"), newline="\r\n")
    pack(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        build(Path(scratch))
