"""Which transport reaches a seat. Each is imported only if it is used."""

from pathlib import Path

from moot.core.seat import Seat
from moot.seats.base import Transport


def connect(seat: Seat, folder: Path) -> Transport:
    """`folder` holds this run's prompt and reply files."""
    match seat.transport:
        case "api":
            from moot.seats.api import ApiTransport

            return ApiTransport(seat)
        case "cli":
            from moot.seats.cli import CliTransport

            return CliTransport(seat)
        case "local":
            from moot.seats.local import LocalTransport

            return LocalTransport(seat)
        case "file":
            from moot.seats.file import FileTransport

            return FileTransport(seat, folder)
