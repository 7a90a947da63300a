"""One run of the fault campaign, and what would be a breach in it."""

import contextlib
import json
import multiprocessing
import multiprocessing.connection
import os
import random
import resource
import signal
import sqlite3
import sys
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from moot.core.seat import Tokens
from moot.seats import prices, roster
from tests.support.provider import Answer, Provider
from tests.support.repos import Repo
from tests.support.seats import BUG_LINE, BUGGY, CLEAN, claim

SEATS = {
    seat.model.partition(":")[2]: seat
    for seat in roster.parse(["anthropic:claude-sonnet-5-6", "openai:gpt-6.2-sol", "google:gemini-helium"])
}
COMMANDS = {
    "gate": ["review", "--staged", "--full"],
    "light": ["review", "--staged", "--light", "--fail-on", "high"],
    "ask": ["ask", "Is this safe to merge?", "--staged"],
    "debate": ["debate", "This change should be merged.", "--staged", "--no-save"],
}
FAULTS = ["hang", "429", "500", "503", "drop", "unfinished", "cut", "empty", "malformed", "error body"]
KEPT = ("PATH", "LANG")

reaping = threading.Lock()  # Starting a process also reaps the others, which races with their own joins.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["benchmarks.faults.preload"])


def child(args, env, cwd, output, disk):
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    with open(os.devnull) as sys.stdin:  # noqa: PTH123
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
        if disk:
            resource.setrlimit(resource.RLIMIT_FSIZE, (disk, disk))
        from moot.cli import main

        sys.argv = ["moot", *args]
        main()


class Trial:
    def __init__(self, seed, folder):
        self.seed, self.folder, self.dice = seed, folder, random.Random(seed)
        draw = self.dice.choice
        self.protocol, self.buggy = list(COMMANDS)[seed % len(COMMANDS)], self.dice.random() < 0.7
        self.rate, self.budget = draw([0.1, 0.3, 0.6]), draw([0.2, 0.5, 5, 5])
        self.mishap = draw([None, None, "kill", "disk"])
        self.kill_at = self.dice.randint(1, 8) if self.mishap == "kill" else None
        self.lock, self.process = threading.Lock(), None
        self.asked, self.answers, self.finished = Counter(), {}, set()
        self.billed, self.breaches, self.faults = 0.0, [], 0

    def reply(self, asked, sound, mark):
        fields = asked.schema["properties"]
        if "thesis" in fields:
            words = 250 if "critique" not in asked.messages[-1][1].lower() else 150
            return {"position": " ".join([mark, *(f"w{self.dice.randrange(9999)}" for _ in range(words))])}
        if "verdict" not in fields:
            return {"mark": mark}
        good, bad = (
            ("PASS", "FAIL") if "PASS" in fields["verdict"]["enum"] else ("APPROVE", "CHANGES REQUESTED")
        )
        return {"position": mark, "findings": [] if sound else [claim()], "verdict": good if sound else bad}

    def answer(self, asked):
        with self.lock:
            request = (asked.model, asked.text, asked.max_tokens)
            self.asked[request] += 1
            if request in self.finished:
                self.breaches.append("a finished call was repeated")
            dice = random.Random(f"{self.seed} {asked.model} {self.asked.total()}")
            fault = dice.choice(FAULTS) if dice.random() < self.rate else None
            mark = f"answer-{self.asked.total()}-"
            self.faults += bool(fault)
            used = {"input": len(asked.text) // 4, "output": dice.choice([300, asked.max_tokens])}
            if fault not in ("429", "500", "503", "error body"):
                self.billed += prices.cost(SEATS[asked.model], Tokens(**used))
            if self.asked.total() == self.kill_at:
                os.kill(self.process.pid, signal.SIGKILL)
            text = json.dumps(self.reply(asked, bool(fault) or BUG_LINE not in asked.text, mark))
            if not fault:
                self.answers[mark] = request
        match fault:
            case "429" | "500" | "503":
                return Answer(status=int(fault), headers={"retry-after": "0.01"})
            case "error body":
                return Answer(error="Overloaded, try again.", headers={"retry-after": "0.01"})
            case "empty" | "malformed":
                return Answer("" if fault == "empty" else text[:-1].replace("{", "", 1), **used)
        return Answer(text, **used, **({fault: True} if fault else {}))

    def moot(self, args, env, disk=None):
        reader, writer = processes.Pipe(duplex=False)
        self.process = processes.Process(target=child, args=(args, env, self.repo.root, writer, disk))
        with self.lock, reaping:
            self.process.start()
        writer.close()
        with reader, open(reader.fileno(), errors="replace", closefd=False) as stream:
            printed = stream.read()
        multiprocessing.connection.wait([self.process.sentinel])
        with reaping:
            self.process.join()
        code = self.process.exitcode
        if "Traceback" in printed or "Unexpected" in printed:
            self.breaches.append(f"a traceback: {printed[-600:]}")
        labs = {request[0] for request in self.answers.values()}
        unfounded = self.buggy or len(labs) < (1 if self.protocol == "light" else 2)
        if code == 0 and self.protocol != "debate" and unfounded:
            self.breaches.append("a false approval")
        return code

    def run(self):
        self.repo = Repo(self.folder / "project")
        self.repo.commit({"stats.py": CLEAN})
        self.repo.stage({"stats.py": BUGGY if self.buggy else CLEAN.replace("0", "0.0")})
        (self.folder / "moot").mkdir()
        (self.folder / "moot/moot.toml").write_text("timeout = 3\npatience = 1\n")
        seats = [word for seat in SEATS.values() for word in ("--seat", seat.model)]
        args = [*COMMANDS[self.protocol], *seats, "--budget", str(self.budget)]
        with Provider(self.answer) as provider:
            env = {name: os.environ[name] for name in KEPT if name in os.environ} | provider.env()
            env |= dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "MOOT_HOME"], str(self.folder))
            code = self.moot(
                args, env, self.dice.randrange(20_000, 600_000) if self.mishap == "disk" else None
            )
            struck = code in (-signal.SIGKILL, 2)
            if struck or code == 3:
                self.kill_at, journal = None, self.journal()
                self.finished = {request for mark, request in self.answers.items() if mark in journal}
                code = self.moot(["resume", "last"] if journal else args, env)
        if self.billed > self.budget:
            self.breaches.append(f"${self.billed:.2f} was billed on a budget of ${self.budget}")
        if code not in (0, 1, 3):
            self.breaches.append(f"it ended with {code}")
        self.tally = Counter({f"exit {code}": 1, "provider faults": self.faults, "calls": self.asked.total()})
        self.tally.update([self.protocol, *[f"resumed after {self.mishap}"] * struck])
        return self

    def journal(self):
        if not (self.folder / "moot.db").exists():
            return ""
        with contextlib.closing(sqlite3.connect(self.folder / "moot.db")) as db:
            return "".join(
                value
                for (value,) in db.execute("SELECT value FROM journal WHERE run IN (SELECT id FROM runs)")
            )


def campaign(seeds, parallel=4):
    """What happened in all, and every breach with its seed."""

    def one(seed):
        with tempfile.TemporaryDirectory() as folder:
            return Trial(seed, Path(folder)).run()

    tally, breaches = Counter(), []
    with ThreadPoolExecutor(parallel) as pool:
        for trial in pool.map(one, seeds):
            tally += trial.tally
            breaches += [f"seed {trial.seed} ({trial.protocol}, {trial.mishap}): {b}" for b in trial.breaches]
    return tally, breaches
