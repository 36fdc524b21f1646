"""Output folders. A JSON manifest lists the files that biquarry wrote, with their hashes.

Nothing else is ever replaced or deleted, and no file appears before all are written.
"""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from biquarry.model.errors import InputError

FORMAT_VERSION = 1
REPORT = "report.html"  # it shows the other files, so a new one makes no different result
STAGING = ".biquarry-staging-"
Writers = Mapping[str, Callable[[Path], object]]

# Entries of a manifest that differ between two writings of the same thing.
_INCIDENTAL = {"files", "created", "seconds", "versions"}


def read_manifest(path: Path) -> dict[str, Any] | None:
    """The manifest at `path`, or None if nothing is there."""
    if not path.exists():
        return None
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        newer = manifest["format_version"] > FORMAT_VERSION
        _ = manifest["files"].keys()
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{path} is damaged, or is not biquarry's. Choose another folder."
        ) from None
    if newer:
        raise InputError(
            f"{path} has format {manifest['format_version']}, and this biquarry reads up to "
            f"{FORMAT_VERSION}. Upgrade biquarry."
        )
    return manifest


def check_writable(manifest: Path, names: Iterable[str]) -> dict[str, Any] | None:
    """Refuse a folder in which these files cannot be written. Returns its manifest, if any."""
    existing = _nearest_existing(manifest.parent)
    if not existing.is_dir():
        raise InputError(f"{existing} is a file, not a folder. Choose another place.")
    if not os.access(existing, os.W_OK):
        raise InputError(f"You may not write in {existing}. Choose another place.")
    earlier = read_manifest(manifest)
    for name in names:
        path = manifest.parent / name
        if path.exists() and not is_ours(path, earlier):
            raise InputError(
                f"{path} is not as biquarry wrote it, so it will not be replaced. "
                "Move it, or choose another folder."
            )
    return earlier


def is_ours(path: Path, manifest: Mapping[str, Any] | None) -> bool:
    """Whether a file is just as the manifest lists it."""
    listed = manifest["files"].get(path.name) if manifest else None
    return listed is not None and path.is_file() and file_digest(path) == listed


def short_hash(value: object, length: int = 12) -> str:
    """A name for a JSON value that is safe in a path."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:length]


def refuse_different(folder: Path) -> InputError:
    """The error for a folder that holds something else of biquarry's."""
    return InputError(
        f"{folder} holds an earlier, different result. Choose another folder, or replace it with "
        "--overwrite (in Python, overwrite=True)."
    )


def publish(manifest: Path, record: Mapping[str, Any], writers: Writers, overwrite: bool) -> None:
    """Write files beside a manifest that holds `record`. The same record again adds to them."""
    folder = manifest.parent
    earlier = check_writable(manifest, ())
    # pandas would take a relative path such as run-12:30/a for a URL.
    staging = _nearest_existing(folder).absolute() / f"{STAGING}{uuid.uuid4().hex[:12]}"
    staging.mkdir()
    try:
        for name, write in writers.items():
            write(staging / name)
        files = {name: file_digest(staging / name) for name in writers}
        record = json.loads(json.dumps({"format_version": FORMAT_VERSION, **record}))
        kept = earlier["files"] if earlier and _same(earlier, record, files) else {}
        if earlier and not kept and not overwrite:
            raise refuse_different(folder)
        # A file that already has the new content, as after an interrupted writing, is no loss.
        check_writable(manifest, [n for n in files if not is_ours(folder / n, {"files": files})])
        text = json.dumps({**record, "files": kept | files}, indent=2, ensure_ascii=False)
        (staging / manifest.name).write_text(text + "\n", encoding="utf-8")
        changed = {name for name in files if kept.get(name) != files[name]}
        if folder.exists():
            # In this order, every file fits the manifest beside it whenever the writing may stop.
            for path in folder.iterdir():
                if (path.name not in kept or path.name in changed) and is_ours(path, earlier):
                    path.unlink()
            for name in [manifest.name, *files]:
                (staging / name).replace(folder / name)
        else:
            folder.parent.mkdir(parents=True, exist_ok=True)
            staging.rename(folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def add_files(manifest: Path, writers: Writers) -> None:
    """Write more files beside a manifest. They go when it is overwritten."""
    publish(manifest, read_manifest(manifest) or {}, writers, overwrite=False)


def text_writer(text: str) -> Callable[[Path], object]:
    return lambda path: path.write_text(text, "utf-8", "replace")


def _same(earlier: Mapping[str, Any], record: Mapping[str, Any], files: Mapping[str, str]) -> bool:
    return all(
        earlier.get(key) == value for key, value in record.items() if key not in _INCIDENTAL
    ) and all(
        earlier["files"].get(name, digest) == digest
        for name, digest in files.items()
        if name != REPORT
    )


def _nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.absolute().parents) if place.exists())


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
