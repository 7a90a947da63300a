"""Runs that outlive the calls which started them."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from moot import api
from moot.api.guest import guest_seat, with_guest
from moot.core.base import MootError
from moot.core.result import Event, Result
from moot.core.spec import Protocol, Spec
from moot.engine.store import Store
from moot.mcp import replies, tools, turns
from moot.mcp.replies import Reply
from moot.mcp.workspace import Handle, Workspace

Progress = Callable[[int, str], Awaitable[None]]
TICK = 0.25


@dataclass(eq=False)
class Job:
    ticket: str
    """Stands for the run until it has an id."""
    handle: Handle
    task: asyncio.Task[Result] = field(init=False)
    steps: list[str] = field(default_factory=lambda: ["preparing"])

    @property
    def id(self) -> str:
        return self.handle.run or self.ticket

    def hear(self, event: Event) -> None:
        self.steps.append(f"{event.seat}: {event.text}" if event.seat else event.text)


class Desk:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._jobs: set[Job] = set()

    async def serve(self, call: tools.Arguments, progress: Progress) -> Reply:
        match call:
            case tools.Cancel():
                return await self._cancel(call.id)
            case tools.Result():
                if job := self._job(call.id) or self._revived(call):
                    return await self._follow(job, call, progress)
                return self._stored(call.id, call.all, call.page)
            case tools.Answer():
                return await self._follow(await self._answer(call), call, progress)
        seat = guest_seat(call.seat) if call.seat else ""
        job = self._launch(Handle("", seat), lambda job: self._start(job, call))
        try:
            return await self._follow(job, call, progress)
        except asyncio.CancelledError:  # The caller has no id by which to stop the spending later.
            job.task.cancel()
            raise

    async def close(self) -> None:
        await _stop(list(self._jobs))

    def _launch(self, handle: Handle, work: Callable[[Job], Coroutine[Any, Any, Result]]) -> Job:
        job = Job(os.urandom(6).hex(), handle)
        job.task = asyncio.create_task(work(job))
        self._jobs.add(job)
        # One that ends without a run stays until it is collected, since the store knows nothing of it.
        job.task.add_done_callback(lambda _: self._jobs.discard(job) if job.handle.run else None)
        return job

    async def _start(self, job: Job, call: tools.Review | tools.Ask | tools.Debate) -> Result:
        prepared = await asyncio.to_thread(self._prepare, call, job.handle.seat)
        if prepared.id:
            job.handle = replace(job.handle, run=prepared.id)
            self._workspace.keep(prepared.id, job.handle)
            self._workspace.keep(job.ticket, job.handle)
        return await self._finish(job, prepared) if isinstance(prepared, Spec) else prepared

    def _prepare(self, call: tools.Review | tools.Ask | tools.Debate, seat: str) -> Spec | Result:
        source, (protocol, question, options) = self._workspace.source(call), _request(call)
        if seat:
            options = with_guest(seat, protocol, source, question, options)
        return api.prepare(protocol, source, question, options)

    async def _finish(self, job: Job, spec: Spec) -> Result:
        return await api.finish(self._workspace.confine(spec), job.hear)

    def _resume(self, handle: Handle) -> Job:
        spec, handle = api.reopen(handle.run, {}), replace(handle, cancelled=False)
        self._workspace.keep(handle.run, handle)
        return self._launch(handle, lambda job: self._finish(job, spec))

    def _job(self, id: str) -> Job | None:
        """The job that is at work on this ticket or run."""
        if own := next((job for job in self._jobs if id in (job.ticket, job.id)), None):
            return own
        run = self._workspace.handle(id).run
        return next((job for job in self._jobs if job.id == run), None)

    def _revived(self, call: tools.Result) -> Job | None:
        """Go on with a run that was interrupted, or whose seats have answered since it stopped."""
        handle = self._workspace.handle(call.id)
        result = _result(handle)
        can_move = result is None or any(map(turns.answered, result.waiting))
        return self._resume(handle) if call.resume or (can_move and not handle.cancelled) else None

    async def _answer(self, call: tools.Answer) -> Job:
        text = await asyncio.to_thread(turns.masked, call.reply)
        # Nothing is awaited from here on, so two replies cannot both find the turn waiting.
        handle = self._workspace.handle(call.id)
        result = None if handle.cancelled or self._job(call.id) else _result(handle)
        if not (turn := result and turns.waiting(result, handle.seat).get(call.turn)):
            raise MootError(f"Turn {call.turn!r} is not waiting for you. Call `result` to see what is.")
        Path(turn.reply).write_text(text, encoding="utf-8")
        return self._resume(handle)

    async def _cancel(self, id: str) -> Reply:
        id = job.id if (job := self._job(id)) else id
        await _stop([other for other in self._jobs if other.id == id])
        if job and not job.handle.run:
            return replies.cancelled(id)
        handle = self._workspace.handle(id)
        self._workspace.keep(handle.run, replace(handle, cancelled=True))
        return self._stored(id)

    async def _follow(self, job: Job, call: tools.Call, progress: Progress) -> Reply:
        clock, told = asyncio.get_running_loop().time, len(job.steps) - 1
        until = clock() + min(call.wait, tools.LONGEST_WAIT)
        while True:
            await asyncio.wait([job.task], timeout=min(TICK, max(0, until - clock())))
            for step in job.steps[told:]:
                await progress(told := told + 1, step)
            if job.task.done():
                break
            if clock() >= until:
                return replies.running(job.id, job.steps[-1])
        if job.task.cancelled():
            return replies.cancelled(job.id)
        self._jobs.discard(job)
        extent = (call.all, call.page) if isinstance(call, tools.Result) else (False, None)
        return _reply(job.task.result(), job.handle, *extent)

    def _stored(self, id: str, everything: bool = False, page: int | None = None) -> Reply:
        handle = self._workspace.handle(id)
        result = _result(handle)
        if result is None or (handle.cancelled and result.waiting):
            return replies.cancelled(handle.run)
        return _reply(result, handle, everything, page)


def _request(call: tools.Review | tools.Ask | tools.Debate) -> tuple[Protocol, str, dict[str, Any]]:
    """Only what the agent set, so that the user's configuration decides the rest."""
    match call:
        case tools.Review():
            return "review", "", {"route": "full"} if call.full else {}
        case tools.Ask():
            return "ask", call.question, {"depth": call.depth} if call.depth else {}
    switches = {name: True for name in ("premortem", "single_lab") if getattr(call, name)}
    return "debate", call.proposition, switches | ({} if call.save else {"save": False})


def _result(handle: Handle) -> Result | None:
    with Store() as store:
        return store.result(handle.run)


def _reply(result: Result, handle: Handle, everything: bool, page: int | None) -> Reply:
    for id, turn in turns.waiting(result, handle.seat).items():
        return replies.your_turn(result.id, turns.shown(id, turn, page))
    return replies.outcome(result, handle.seat if result.id else "", everything)


async def _stop(jobs: list[Job]) -> None:
    for job in jobs:
        job.task.cancel()
    await asyncio.gather(*(job.task for job in jobs), return_exceptions=True)
