"""An index as one artefact: a ZIP of NumPy arrays, Parquet tables and JSON. Nothing in it is ever executed."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from graph_build.errors import InputError


def pack(version: int, parts: Mapping[str, Any]) -> bytes:
    """A part is an array, a DataFrame or a JSON value. Equal parts give equal bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, part in {"version": version, **parts}.items():
            suffix = "npy" if isinstance(part, np.ndarray) else "parquet" if isinstance(part, pl.DataFrame) else "json"
            with archive.open(f"{name}.{suffix}", "w", force_zip64=True) as file:
                if suffix == "npy":
                    np.save(file, part, allow_pickle=False)
                elif suffix == "parquet":
                    part.rechunk().write_parquet(table := io.BytesIO(), compression_level=1, statistics=False)
                    file.write(table.getbuffer())
                else:
                    file.write(json.dumps(part, sort_keys=True).encode())
    return buffer.getvalue()


def unpack(artefacts: Mapping[str, bytes], name: str, version: int) -> dict[str, Any]:
    """The parts of an artefact, with its own "version". `version` is the newest that the caller understands."""
    if name not in artefacts:
        raise InputError("This build has no search index. Build the collection again.")
    parts: dict[str, Any] = {}
    with zipfile.ZipFile(io.BytesIO(artefacts[name])) as archive:
        if json.loads(archive.read("version.json")) > version:
            raise InputError("A newer release of graph-build made this build's search index. Upgrade, or build again.")
        for member in archive.namelist():
            part, _, suffix = member.rpartition(".")
            with archive.open(member) as file:
                if suffix == "npy":
                    parts[part] = np.load(file, allow_pickle=False)
                else:
                    parts[part] = pl.read_parquet(file.read()) if suffix == "parquet" else json.load(file)
    return parts


def nest(prefix: str, parts: Mapping[str, Any]) -> dict[str, Any]:
    """One component's parts, named so that they can be packed beside those of others."""
    return {f"{prefix}/{name}": part for name, part in parts.items()}


def within(prefix: str, parts: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `nest`."""
    return {name.removeprefix(f"{prefix}/"): part for name, part in parts.items() if name.startswith(f"{prefix}/")}
