"""A model on disk, found by its name on the hub or by its path."""

from pathlib import Path

import msgspec

from moot.core.base import MootError, digest

GB = 10**9
LARGEST_WINDOW = 24_576
WORKING_MEMORY = 3 * GB
"""What a 4B model needs beside its weights, at the largest window."""
SMALLEST_REVIEWER = 3 * 10**9
"""In parameters."""


class Model(msgspec.Struct, frozen=True, kw_only=True):
    path: str
    size: int
    parameters: int
    window: int
    control_tokens: tuple[str, ...]

    @property
    def toy(self) -> bool:
        return self.parameters < SMALLEST_REVIEWER


def memory_needed(size: int) -> int:
    """For weights of this size. A small model's working memory is small too."""
    return size + min(WORKING_MEMORY, 8 * size)


def memory_free() -> int:
    import psutil

    return int(psutil.virtual_memory().available)


def stored(name: str) -> Model | None:
    """The model, if it was fetched before. No network is used."""
    try:
        model = msgspec.json.decode(_record(name).read_bytes(), type=Model)
        return model if Path(model.path).stat().st_size == model.size else None
    except (OSError, msgspec.DecodeError):
        return None


def fetch(name: str) -> Model:
    """The model called `OWNER/REPOSITORY[:QUANTIZATION]` or `PATH.gguf`, downloaded if need be."""
    if model := stored(name):
        return model
    from filelock import FileLock

    from moot.seats.local import hub

    record = _record(name)
    try:
        record.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(record.with_suffix(".lock")):
            model = stored(name) or _describe(_file(name) or hub.download(name, record.with_suffix(".gguf")))
            record.write_bytes(msgspec.json.encode(model))
    except OSError as error:
        raise MootError(f"Cannot read or store local:{name}: {error}") from error
    return model


def _file(name: str) -> Path | None:
    return Path(name).expanduser().resolve() if name.endswith(".gguf") and ":" not in name else None


def _record(name: str) -> Path:
    """Reading a GGUF header takes seconds, so what it says is kept beside the hub's own cache."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE, "moot", f"{digest(str(_file(name) or name))}.json")


def _describe(path: Path) -> Model:
    import gguf

    try:
        reader = gguf.GGUFReader(path)
        fields = reader.fields
        architecture = fields["general.architecture"].contents()
        tokens = fields["tokenizer.ggml.tokens"].contents()
        kinds = fields["tokenizer.ggml.token_type"].contents()
        return Model(
            path=str(path),
            size=path.stat().st_size,
            parameters=sum(tensor.n_elements for tensor in reader.tensors),
            window=min(LARGEST_WINDOW, fields[f"{architecture}.context_length"].contents()),
            control_tokens=tuple(
                t for t, k in zip(tokens, kinds, strict=True) if k == gguf.TokenType.CONTROL
            ),
        )
    except (ValueError, LookupError) as error:
        raise MootError(
            f"{path} is not a whole GGUF language model. Delete it and fetch it again."
        ) from error
