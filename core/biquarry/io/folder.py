"""Output folders. A JSON manifest lists the files that biquarry wrote, with their hashes.

Nothing else is ever replaced or deleted, and no file appears before all are written.
"""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from biquarry.model.errors import InputError

FORMAT_VERSION = 2
REPORT = "report.html"  # it shows the other files, so a new one makes no different result
STAGING, LOCK = ".biquarry-staging-", ".biquarry.lock"
_PATIENCE = 120  # seconds to wait for the lock, which is held only while files are moved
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
    except ValueError, KeyError, TypeError, AttributeError:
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


def set_aside(path: Path) -> Path:
    """Rename a damaged file or folder, so that it can be written anew and nothing is lost."""
    return path.rename(path.with_name(f"{path.name}.damaged-{uuid.uuid4().hex[:6]}"))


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
    """Write files beside a manifest that holds `record`. The same record again adds to them.

    Several processes may do this at once: each moves its files into place under the folder's lock.
    """
    folder = manifest.parent
    check_writable(manifest, ())
    # pandas would take a relative path such as run-12:30/a for a URL.
    staging = _nearest_existing(folder).absolute() / f"{STAGING}{uuid.uuid4().hex[:12]}"
    staging.mkdir()
    try:
        for name, write in writers.items():
            write(staging / name)
        files = {name: file_digest(staging / name) for name in writers}
        record = json.loads(json.dumps({"format_version": FORMAT_VERSION, **record}))
        _write_manifest(staging / manifest.name, record, files)
        if not _becomes(staging, folder):
            with _locked(folder):
                _move_into(manifest, staging, record, files, overwrite)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def add_files(manifest: Path, as_read: Mapping[str, Any], writers: Writers) -> None:
    """Write more files beside a manifest, unless its result was replaced since it was read."""
    publish(manifest, as_read, writers, overwrite=False)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """A lock that leaves no file behind. That of a process that has died is taken over."""
    from filelock import SoftFileLock, Timeout

    try:
        held = SoftFileLock(folder / LOCK).acquire(_PATIENCE)
    except Timeout:
        raise InputError(
            f"Another process is writing in {folder}. If none is, delete {folder / LOCK}."
        ) from None
    with held:
        yield


def _becomes(staging: Path, folder: Path) -> bool:
    """Make a new folder in one step. False if it exists, even if only since a moment ago."""
    if folder.exists():
        return False
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        staging.rename(folder)
    except OSError:
        if not folder.is_dir():
            raise
        return False
    return True


def _move_into(
    manifest: Path, staging: Path, record: Mapping[str, Any], files: dict[str, str], overwrite: bool
) -> None:
    folder, earlier = manifest.parent, read_manifest(manifest)
    kept = earlier["files"] if earlier and _same(earlier, record, files) else {}
    if earlier and not kept and not overwrite:
        raise refuse_different(folder)
    # A file that already has the new content, as after an interrupted writing, is no loss.
    check_writable(manifest, [n for n in files if not is_ours(folder / n, {"files": files})])
    _write_manifest(staging / manifest.name, record, kept | files)
    changed = {name for name in files if kept.get(name) != files[name]}
    # In this order, every file fits the manifest beside it whenever the writing may stop.
    for path in folder.iterdir():
        if (path.name not in kept or path.name in changed) and is_ours(path, earlier):
            path.unlink()
    for name in [manifest.name, *files]:
        (staging / name).replace(folder / name)


def _write_manifest(path: Path, record: Mapping[str, Any], files: Mapping[str, str]) -> None:
    text = json.dumps({**record, "files": files}, indent=2, ensure_ascii=False)
    path.write_text(text + "\n", encoding="utf-8")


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
