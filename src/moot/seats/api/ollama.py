"""Ollama cuts a prompt to its window without a word, and its chat completions cannot set that window."""

import httpx2

from moot.core.seat import Request, Tokens
from moot.seats.base import SeatError
from moot.seats.catalog import Endpoint

DENSE, SPARSE = 3, 7
"""Bytes per token: few prompts have fewer than the one, or more than the other."""


async def refuse_cut_prompt(
    http: httpx2.AsyncClient, to: Endpoint, request: Request, tokens: Tokens | None
) -> None:
    """Raise unless the whole request was read. Ollama's count is of what it kept, so that alone is no proof."""
    size = sum(len(text.encode()) for text in (request.system, *(m.text for m in request.messages)))
    window = await _window(http, to)
    read, written = (tokens.input, tokens.output) if tokens else (0, 0)
    needed = max(read, size // DENSE) + written
    if window:
        whole = needed < window and (size < window or not tokens or read >= size // SPARSE)
    else:
        whole = read >= size // SPARSE and read % 1024 not in (0, 1023)  # A count on the brim of a window.
    if not whole:
        raise SeatError(
            f"Ollama's window{f' of {window} tokens' if window else ''} may have cut the prompt. "
            f"Start Ollama with OLLAMA_CONTEXT_LENGTH={max(32_768, 1 << needed.bit_length())}."
        )


async def _window(http: httpx2.AsyncClient, to: Endpoint) -> int | None:
    """The window that the model is loaded with, if the server says."""
    headers = {"authorization": f"Bearer {to.key}"} if to.key else {}
    names = (to.name.lower(), f"{to.name.lower()}:latest")
    try:
        loaded = (await http.get(f"{to.url.removesuffix('/v1')}/api/ps", headers=headers)).json()["models"]
        return min(int(model["context_length"]) for model in loaded if model["name"].lower() in names)
    except (httpx2.HTTPError, ValueError, LookupError, TypeError):
        return None
