"""One loaded model, in a process of its own: a JSON request per line of stdin, a JSON reply per line of stdout.

Being a process, it can be stopped mid-computation, gives its memory back, and cannot crash or print over moot.
"""

import contextlib
import json
import os
import queue
import secrets
import sys
import tempfile
import threading

import psutil
import xllamacpp


def load(path: str, window: int) -> xllamacpp.Server:
    params = xllamacpp.CommonParams()
    params.model.path = path
    params.n_ctx = window
    params.ctx_shift = False  # Shifting would drop the start of a long prompt.
    params.force_pure_content_parser = True
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _cores()
    # Seats that share a model take turns in one slot. Have it put each conversation aside, not overwrite it.
    params.slot_prompt_similarity = 0
    params.cache_ram_mib = 1024
    params.verbosity = 1
    params.warmup = params.ui = False
    # llama.cpp insists on listening. It gets a socket in a private folder, deleted at once, and a key.
    params.hostnames = ["llama.sock"]
    params.api_keys = [secrets.token_hex()]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return xllamacpp.Server(params)


def _cores() -> int:
    """Threads beyond the physical cores that this process may use only get in each other's way."""
    physical: int = psutil.cpu_count(logical=False) or 1
    return min(physical, len(os.sched_getaffinity(0))) if sys.platform == "linux" else physical


def listen(requests: queue.SimpleQueue[bytes]) -> None:
    """Stdin ends when moot does, however it died, and then so does this process."""
    for line in sys.stdin.buffer:
        requests.put(line)
    os._exit(0)


def main(path: str, window: str) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(requests,), daemon=True).start()
    try:
        server = load(path, int(window))
        while True:
            print(
                json.dumps(server.handle_chat_completions(json.loads(requests.get()))),
                file=replies,
                flush=True,
            )
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
