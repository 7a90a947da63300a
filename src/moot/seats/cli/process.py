"""Running an agent CLI where it can reach nothing of the user's, and leaving nothing of it running."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import TypeVar

import msgspec

from moot.seats.base import SeatError
from moot.subject.git import without_git_variables
from moot.subject.secrets import mask

T = TypeVar("T")
LONGEST_REASON = 300


@dataclass(frozen=True)
class Exit:
    name: str
    status: int
    stdout: str
    stderr: str

    def read(self, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(self.stdout, type=kind)
        except msgspec.DecodeError:
            raise self.failure() from None

    def failure(self, reason: str = "") -> SeatError:
        """Never transient, since each CLI has done its own retrying."""
        said = " ".join(mask(reason or self.stderr.strip() or self.stdout).split())
        if len(said) > LONGEST_REASON:
            said = f"{said[: LONGEST_REASON // 2]} ... {said[-LONGEST_REASON // 2 :]}"
        return SeatError(
            f"`{self.name}` gave no answer (exit {self.status}){said and f': {said}'}"
            f" - check that `{self.name}` is up to date and signed in"
        )


@dataclass(frozen=True)
class Program:
    name: str
    path: Path
    folder: Path

    def file(self, name: str, text: str) -> str:
        """Save something for the program to read, outside the folder that it runs in."""
        (self.folder / name).write_text(text, encoding="utf-8")
        return str(self.folder / name)

    async def run(self, *arguments: str, stdin: str = "", **variables: str) -> Exit:
        import asyncio

        empty = self.folder / "moot"
        empty.mkdir(exist_ok=True)
        # Files, not pipes: a child that outlived the program would hold a pipe open for ever.
        with TemporaryFile() as prompt, TemporaryFile() as out, TemporaryFile() as err:
            prompt.write(stdin.encode())
            prompt.seek(0)
            process = await asyncio.create_subprocess_exec(
                self.path,
                *arguments,
                stdin=prompt,
                stdout=out,
                stderr=err,
                cwd=empty,
                env={**without_git_variables(os.environ), "PWD": str(empty), "NO_COLOR": "1", **variables},
                start_new_session=True,
            )
            try:
                status = await process.wait()
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.wait()
            out.seek(0)
            err.seek(0)
            return Exit(
                self.name, status, out.read().decode(errors="replace"), err.read().decode(errors="replace")
            )


@contextmanager
def scratch(name: str, path: str) -> Iterator[Program]:
    with TemporaryDirectory(prefix="moot-", ignore_cleanup_errors=True) as folder:
        yield Program(name, Path(path).absolute(), Path(folder))
