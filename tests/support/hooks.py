"""Real git commands through installed hooks, and seats that object to one line."""

import os
import subprocess
import sys

from tests.support.seats import BUG_LINE, SEAT_OPTIONS, approve, claim, moot, reject, ruling


def careful(asked):
    """Rejects a change that adds the bug, and sees when it has been taken out."""
    subject = asked.messages[0][1].splitlines()
    if any(BUG_LINE in line and "+" in line.partition(BUG_LINE)[0] for line in subject):
        return reject(claim())
    if "ZeroDivisionError" in asked.text:
        return approve(rulings=[ruling(ruling="refuted", quote="/ len(values)")])
    return approve()


def install(*options, cwd=None):
    done = moot("hook", "install", *options, *SEAT_OPTIONS, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done


def run(*command, env=None, **more):
    """With stderr in `.stdout`, since git sends a hook's output there."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "stdin": subprocess.DEVNULL}
    done = subprocess.run(command, env={**os.environ, **(env or {})}, text=True, **pipes, **more)
    assert "Traceback" not in done.stdout and "Unexpected" not in done.stdout, done.stdout
    return done


def commit(*args, **more):
    return run("git", "commit", "-m", "Change", *args, **more)


def push(*args, **more):
    return run("git", "push", *args, **more)


def pre_commit_tool(*args):
    return run(sys.executable, "-m", "pre_commit", *args)


def lands(done):
    assert done.returncode == 0, done.stdout
    return done.stdout


def is_stopped(done):
    assert done.returncode != 0 and "moot stopped this" in done.stdout, done.stdout
    return done.stdout


def sent(provider):
    """All that the seats were sent since this was last asked."""
    text = "\n".join(asked.text for asked in provider.requests)
    provider.requests.clear()
    return text
