import asyncio
import json
import signal
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest

from moot import api
from moot.core.subject import Source, Text
from moot.engine.caller import CALLS_PER_PROVIDER
from moot.engine.store import home
from tests.support import debates
from tests.support.mcp import anything, configure, connected
from tests.support.provider import Answer
from tests.support.seats import BUG_LINE, SEATS, A, B, C, approve, claim, command, reject, round_of, ruling
from tests.support.secrets import github_token


@pytest.fixture(autouse=True)
def roster(bare_environment):
    configure(f"seats = {json.dumps(SEATS)}")


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


def held(gate, when=lambda asked: True):
    def answer(asked):
        if when(asked):
            gate.wait(60)
        return anything(asked)

    return answer


def objecting(asked):
    return reject(claim()) if round_of(asked) == 1 else reject(rulings=[ruling()])


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_schemas_are_small(mode):
    async with connected(mode=mode) as agent:
        listed = await agent.client.list_tools()
    assert [tool.name for tool in listed.tools] == ["review", "ask", "debate", "result", "answer", "cancel"]
    assert all(tool.output_schema and tool.description for tool in listed.tools)
    assert len(json.dumps(listed.model_dump(mode="json", by_alias=True, exclude_none=True))) < 8_000


async def test_review_reports_progress_and_findings_and_is_reused(staged, serve):
    provider, steps = serve(objecting), []

    async def progress(number, total, message):
        steps.append((number, message))

    async with connected() as agent:
        reply = await agent("review", full=True, progress=progress)
        calls = len(provider.requests)
        again = await agent("review", full=True)
        assert (await agent("result", id=reply["id"]))["findings"] == reply["findings"]
    assert (reply["status"], reply["verdict"], reply["approved"]) == ("complete", "CHANGES REQUESTED", False)
    assert (reply["single_lab"], reply["smoke_test"]) == (False, False)
    [finding] = reply["findings"]
    assert (finding["at"], finding["quote"], finding["serious"]) == ("stats.py:4", BUG_LINE, True)
    assert [number for number, _ in steps] == list(range(1, len(steps) + 1))
    assert "round 1: blind" in [message for _, message in steps]
    assert (again["id"], len(provider.requests)) == (reply["id"], calls)


async def test_ask_and_debate_with_one_lab_say_so(repo, serve):
    serve(anything)
    configure(f'seats = ["{A}", "{A}"]')
    async with connected() as agent:
        asked = await agent("ask", question="Is this safe?", text="Drop the table.")
        refused = await agent("debate", proposition=debates.CLAIM)
        debated = await agent("debate", proposition=debates.CLAIM, single_lab=True)
    assert (asked["verdict"], asked["approved"], asked["single_lab"]) == ("PASS", True, True)
    assert "single-lab" in asked["notes"][0]
    assert refused["status"] == "inconclusive"
    assert (debated["status"], debated["approved"], debated["single_lab"]) == ("complete", False, True)
    assert debates.THESES["con"] in debated["strongest_con_argument"]
    assert Path(debated["saved_to"]).parent == repo.root / "docs/debates"


async def test_nothing_but_a_verdict_approves(staged, serve):
    down = {B, C}
    serve(lambda asked: Answer(status=401, error="Bad key.") if asked.model in down else approve())
    async with connected() as agent:
        empty = await agent("review", git="unstaged")
        blank = await agent("review", text="")
        failed = await agent("review", full=True)
        down.clear()
        assert (await agent("result", id=failed["id"]))["status"] == "inconclusive"
        mended = await agent("result", id=failed["id"], resume=True)
    for reply in (empty, blank, failed):
        assert (reply["approved"], reply["verdict"]) == (False, None)
    assert "Nothing was reviewed" in empty["next"]
    assert (mended["id"], mended["approved"]) == (failed["id"], True)


async def test_a_ticket_given_while_preparing_survives_a_restart(staged, serve):
    gate = threading.Event()
    provider = serve(held(gate, lambda asked: round_of(asked) == 2))
    async with connected() as agent:
        ticket = await agent("review", full=True, wait=0)
        assert (ticket["status"], ticket["progress"], ticket["approved"]) == ("running", "preparing", False)
        await until(lambda: len(provider.requests) == 6)
    gate.set()
    async with connected() as agent:
        reply = await agent("result", id=ticket["id"])
    assert reply["approved"]
    assert [round_of(asked) for asked in provider.requests].count(1) == 3


async def test_an_error_while_preparing_reaches_the_ticket(repo):
    async with connected() as agent:
        ticket = await agent("review", paths=["gone.py"], wait=0)
        assert "gone.py" in await agent.refused("result", id=ticket["id"])


async def test_a_cancelled_run_stays_stopped_until_resumed(staged, serve):
    gate = threading.Event()
    provider = serve(held(gate))
    async with connected() as agent:
        id = (await agent("review", full=True, wait=0))["id"]
        await until(lambda: len(provider.requests) == 3)
        assert (await agent("cancel", id=id))["status"] == "cancelled"
        gate.set()
    async with connected() as agent:
        assert (await agent("result", id=id))["status"] == "cancelled"
        assert len(provider.requests) == 3
        assert (await agent("result", id=id, resume=True))["approved"]
        assert (await agent("cancel", id=id))["status"] == "complete"


async def test_cancelling_the_first_call_hangs_up_on_the_seats(staged, serve):
    gate = threading.Event()
    provider = serve(lambda asked: Answer(approve(), seconds=120) if not gate.is_set() else approve())
    async with connected() as agent:
        call = asyncio.create_task(agent("review", full=True))
        await until(lambda: len(provider.requests) == 3)
        call.cancel()
        await until(lambda: not provider.connections)
        gate.set()
        assert (await agent("review", full=True))["approved"]
    assert len(api.log()) == 1


async def test_the_agent_takes_its_labs_seat_and_answers_blind(staged, serve):
    provider, token = serve(objecting), github_token()
    async with connected() as agent:
        first = await agent("review", seat="Claude")
        id, turn = first["id"], first["turn"]
        assert (first["status"], first["approved"]) == ("waiting", False)
        assert BUG_LINE in turn["prompt"]
        assert '"verdict"' in turn["prompt"].partition("# Reply schema")[2]
        assert str(home()) not in turn["prompt"]
        assert "ZeroDivisionError" not in json.dumps([first, await agent("result", id=id, all=True)])
        assert "not waiting" in await agent.refused("answer", id=id, turn="../other", reply=approve())
    async with connected() as agent:
        repair = await agent("answer", id=id, turn=turn["id"], reply={"position": token})
        assert "verdict" in repair["turn"]["prompt"]
        assert "not waiting" in await agent.refused("answer", id=id, turn=turn["id"], reply=approve())
        reply = await agent("answer", id=id, turn=repair["turn"]["id"], reply=approve())
        assert "ZeroDivisionError" in reply["turn"]["prompt"]
        assert "# Reply schema" in (await agent("result", id=id, page=1))["turn"]["prompt"]
        while "turn" in reply:
            reply = await agent("answer", id=id, turn=reply["turn"]["id"], reply=approve(dissent="No."))
    assert (reply["verdict"], reply["approved"]) == ("CHANGES REQUESTED", False)
    assert {asked.model for asked in provider.requests} == {B, C}
    assert not any(token in file.read_text() for file in (home() / "seats").rglob("*.*"))


async def test_a_long_prompt_comes_in_pages(repo, serve):
    serve(anything)
    plan = "".join(f"Step {n} of the plan moves one more table.\n" for n in range(1_500))
    async with connected() as agent:
        first = await agent("review", text=plan, seat="openai")
        second = await agent("result", id=first["id"], page=2)
        assert "page 2" in await agent.refused("result", id=first["id"], page=3)
    assert (first["turn"]["pages"], "page=2" in first["next"], "answer" in second["next"]) == (2, True, True)
    assert plan.strip() in first["turn"]["prompt"] + second["turn"]["prompt"]


async def test_the_agent_sits_on_a_panel_and_in_a_debate_but_never_judges(repo, serve):
    provider = serve(anything)
    async with connected() as agent:
        asked = await agent("ask", question="Is this safe?", text="Drop it.", seat="google")
        while "turn" in asked:
            asked = await agent("answer", id=asked["id"], turn=asked["turn"]["id"], reply={"verdict": "PASS"})
        assert C not in {request.model for request in provider.requests}
        debated = await agent("debate", proposition=debates.CLAIM, seat="openai", save=False)
        for number in (1, 2, 3):
            paper = debates.paper("con", number)
            debated = await agent("answer", id=debated["id"], turn=debated["turn"]["id"], reply=paper)
    assert (asked["status"], asked["judge"].partition("#")[0]) == ("complete", B)
    assert debated["status"] == "complete"
    assert "file:openai/agent (con): answered" in debated["seats"]
    assert not (repo.root / "docs").exists()


async def test_the_agent_cannot_answer_for_the_users_file_seat(staged, serve):
    serve(anything)
    configure(f'seats = ["{A}", "file:openai/agent"]')
    async with connected() as agent:
        reply = await agent("review", full=True)
        turn = Path(api.load(reply["id"]).waiting[0].reply).name.partition(".")[0]
        assert "not waiting" in await agent.refused("answer", id=reply["id"], turn=turn, reply=approve())
    assert (reply["status"], reply["approved"], "turn" in reply) == ("waiting", False, False)


async def test_arguments_reach_nothing_outside_the_workspace(staged, serve, tmp_path):
    provider, outside = serve(anything), tmp_path / "outside"
    outside.mkdir()
    (outside / "notes.txt").write_text("private")
    (staged.root / "link.txt").symlink_to(outside / "notes.txt")
    (staged.root / "docs").symlink_to(outside)
    staged.write({".env": "A=1"})
    foreign = await api.review(Source(cwd=None, texts=(Text("plan", "A plan."),)))
    provider.requests.clear()
    async with connected() as agent:
        for path in ("../outside/notes.txt", str(outside), "link.txt"):
            assert "outside the project" in await agent.refused("review", paths=[path])
        assert "private" in await agent.refused("ask", question="Safe?", paths=[".env"])
        for name in ("seats", "judge", "budget", "checkouts", "output_dir", "local", "cwd", "path"):
            assert f"unknown field `{name}`" in await agent.refused("review", **{name: "x"})
        assert "not a known lab" in await agent.refused("review", seat="cli:claude")
        assert "Give `ref`" in await agent.refused("review", ref="main")
        for tool, id in (("result", foreign.id), ("cancel", foreign.id)):
            assert "in this workspace" in await agent.refused(tool, id=id)
        assert "Bad arguments" in await agent.refused("result", id="last")
        assert not provider.requests
        debated = await agent("debate", proposition=debates.CLAIM)
    assert "not saved" in debated["notes"][0]
    assert [path.name for path in outside.iterdir()] == ["notes.txt"]


async def test_a_workspace_within_a_repository_keeps_its_debates(repo, serve):
    serve(anything)
    repo.commit({"web/app.py": "x = 1\n"})
    async with connected("--workspace", "web") as agent:
        debated = await agent("debate", proposition=debates.CLAIM)
    assert Path(debated["saved_to"]).parent == repo.root / "web/docs/debates"


async def test_the_home_folder_is_no_workspace(serve):
    serve(anything)
    async with connected("--workspace", Path.home()) as agent:
        assert "--workspace" in await agent.refused("review", paths=[".config"])
        assert (await agent("review", text="A plan."))["approved"]


async def test_fifty_debates_at_once_keep_to_each_providers_lanes(serve):
    configure('seats = ["anthropic:claude-sonnet-5-6", "openai:gpt-6.2-sol", "google:gemini-helium"]')
    lock, full, now, peak = threading.Lock(), threading.Event(), Counter(), Counter()

    def answer(asked):
        with lock:
            now[asked.wire] += 1
            peak[asked.wire] = max(peak[asked.wire], now[asked.wire])
        full.wait(120)
        with lock:
            now[asked.wire] -= 1
        return anything(asked)

    provider = serve(answer)
    async with connected() as agent:
        claims = [f"We should move service {n} to a monorepo." for n in range(50)]
        tickets = await asyncio.gather(*(agent("debate", proposition=c, save=False, wait=0) for c in claims))
        for ticket in tickets:  # No call is answered until every debate has asked for its first.
            while not (await agent("result", id=ticket["id"], wait=0.05))["progress"].endswith("thinking"):
                pass
        await until(lambda: len(provider.requests) >= 3 * CALLS_PER_PROVIDER)
        full.set()
        replies = await asyncio.gather(*map(agent.settled, tickets))
    assert [(reply["status"], reply["proposition"]) for reply in replies] == [("complete", c) for c in claims]
    assert list(peak.values()) == [CALLS_PER_PROVIDER] * 3
    assert len(provider.requests) == 50 * 10


def test_stdout_holds_only_protocol_and_a_signal_ends_the_server(staged, serve):
    serve(anything)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "review"}},
    ]
    with subprocess.Popen(command("mcp"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        replies = []
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            replies += [json.loads(server.stdout.readline())] if "id" in message else []
        server.send_signal(signal.SIGTERM)
        assert (server.wait(30), server.stdout.read()) == (130, "")
    assert replies[1]["result"]["structuredContent"]["approved"]


def test_a_missing_extra_names_the_install_command():
    without = "import sys; sys.modules['mcp'] = None; from moot.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", without, "mcp"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "pip install '.[mcp]'" in done.stderr
