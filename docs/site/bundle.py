"""Put the playground together: its own files, our wheel, and its copies of others' packages."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
DOWNLOADS = ROOT / "build" / "site"  # the Makefile fills it, from package.json and wheels.txt

# For each folder in vendor/, its npm package and the files that it takes from there.
VENDOR = {
    "pyodide": ("pyodide", "pyodide.mjs pyodide.asm.* pyodide-lock.json python_stdlib.zip"),
    "graphviz": ("@hpcc-js/wasm-graphviz", "dist/index.js"),
    "katex": ("katex", "dist/katex.mjs dist/katex.min.css"),
    "katex/fonts": ("katex", "dist/fonts/*.woff2"),
    "codemirror": ("codemirror", "lib/codemirror.* mode/python/python.js addon/runmode/runmode.js"),
}
NOTICES = ["LICENSE", "package.json"]  # the second names the licence and the source


def build(folder: Path) -> None:
    leave_out = shutil.ignore_patterns("samples", "__pycache__")
    shutil.copytree(HERE / "playground", folder, ignore=leave_out)
    for name, (package, patterns) in VENDOR.items():
        (folder / "vendor" / name).mkdir(parents=True)
        source = DOWNLOADS / "node_modules" / package
        for pattern in patterns.split():
            for file in list(source.glob(pattern)) or [source / pattern]:  # which then fails
                shutil.copy(file, folder / "vendor" / name)
        for notice in filter(Path.exists, [source / name for name in NOTICES]):
            shutil.copy(notice, folder / "vendor" / name)

    shutil.copytree(DOWNLOADS / "wheels", folder / "wheels")
    hatchling = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    subprocess.run([*hatchling, "--directory", folder / "wheels"], cwd=ROOT, check=True)

    wheels = sorted(folder.glob("wheels/*.whl"))
    runtime = ["pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip"]
    fetched = [*wheels, folder / "session.py", *(folder / "vendor/pyodide" / f for f in runtime)]
    contents = {
        "wheels": [f"wheels/{wheel.name}" for wheel in wheels],
        "bytes": sum(file.stat().st_size for file in fetched),  # for the progress bar
        "samples": samples(),
    }
    lines = [f"export const {name} = {json.dumps(value)};\n" for name, value in contents.items()]
    (folder / "contents.js").write_text("".join(lines), encoding="utf-8")


def samples() -> list[dict[str, str]]:
    """The file `2-logistic.py` is the second sample, and its first line is its title."""
    found = []
    for file in sorted(HERE.glob("playground/samples/*.py")):
        source = file.read_text(encoding="utf-8")
        title = source.splitlines()[0].removeprefix("# ")
        found.append({"name": file.stem.partition("-")[2], "title": title, "source": source})
    return found
