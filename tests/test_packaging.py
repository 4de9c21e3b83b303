import shutil
import subprocess
import sys
import zipfile

# Folders of the checkout, and where each belongs in the installed package.
PLACES = {"graph_build": "graph_build"} | {
    name: f"graph_build/{name}" for name in ("dags", "expectations", "plugins", "sql")
}


def test_the_wheel_holds_every_file_of_the_package(checkout, tmp_path):
    expected = set()
    for folder, place in PLACES.items():
        if (checkout / folder).is_dir():
            copy = shutil.copytree(
                checkout / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__", ".*")
            )
            expected |= {f"{place}/{path.relative_to(copy)}" for path in copy.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(checkout / name, tmp_path)
    subprocess.run(
        [sys.executable, "-P", "-m", "build", "--wheel", "--no-isolation", tmp_path], check=True, capture_output=True
    )
    [wheel] = (tmp_path / "dist").iterdir()
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name} == expected
