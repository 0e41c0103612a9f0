"""Writing files without ever leaving half of one, or spoiling one that was read."""

import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise `ValueError` if an output is one of the inputs, by any link or spelling. Call it before writing any."""
    read = {identity: path for path in inputs for identity in _identities(path)}
    for output in outputs:
        for identity in _identities(output):
            if identity in read and output.exists():
                alias = "" if read[identity].name == output.name else f" ({read[identity]})"
                raise ValueError(
                    f"{output} is one of the sources{alias}, which are never changed; write to another file"
                )
            if identity in read:
                raise ValueError(f"{output} would become the texture of one of the sources; write to another file")


def _identities(path: Path) -> Iterator[object]:
    """Two paths that share one are the same file."""
    with suppress(ValueError):  # No file can have such a name.
        yield os.path.normcase(os.path.realpath(path))
        with suppress(OSError):
            status = path.stat()
            if status.st_ino:  # Some network drives number every file 0.
                yield status.st_dev, status.st_ino


@contextmanager
def replace_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a draft with the same suffix, which replaces `path` in one step if the block succeeds."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise OSError(f"cannot write {path}: it is not an ordinary file")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: its folder does not exist")
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    # On Windows, `tempfile` retries without end in a folder that cannot be written, and its files stay private.
    draft = target.with_name(f".acecs-{secrets.token_hex(8)}{Path(path).suffix}")
    try:
        draft.touch(0o666 if mode is None else mode | 0o600, exist_ok=False)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if mode is not None:
            draft.chmod(mode)
        draft.replace(target)
    except OSError as error:
        if error.errno is None or str(error.filename or draft) != str(draft):
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            draft.chmod(0o600)  # Windows does not delete a read-only file.
        with suppress(OSError):
            draft.unlink()
