"""All that an agent may reach: one folder, and the runs that were started for it."""

import os
import time
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from moot.core.base import MootError, digest
from moot.core.spec import Spec
from moot.core.subject import Source, Text
from moot.engine.store import Store
from moot.mcp.tools import Review, Start


class Handle(Struct, frozen=True):
    run: str
    seat: str = ""
    """The one seat that the agent may answer for."""
    cancelled: bool = False


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.root = folder.resolve()
        # Some clients start servers in the home folder or at /, which would put every file in reach.
        self._cwd = None if Path.home().resolve().is_relative_to(self.root) else str(self.root)
        self._journal = f"mcp/{digest(os.fsencode(self.root))}"

    def source(self, call: Start) -> Source:
        texts = () if call.text is None else (Text("text", call.text),)
        git = call.git or ("staged" if isinstance(call, Review) and not (call.paths or texts) else None)
        if (call.ref and git not in ("branch", "commit")) or (git == "branch" and not call.ref):
            raise MootError('Give `ref` with git="branch" (the base, such as main) or with git="commit".')
        if self._cwd is None and (git or call.paths):
            raise MootError(
                f"{self.root} is not a project, so no file is read. Give `text`, "
                "or have the user start the server with `moot mcp --workspace FOLDER`."
            )
        return Source(cwd=self._cwd, git=git, ref=call.ref, paths=call.paths, texts=texts, confined=True)

    def confine(self, spec: Spec) -> Spec:
        """The run, saving only here. It may have been begun in another worktree, or a link may have moved."""
        if spec.protocol != "debate" or not spec.settings.save:
            return spec
        shelf = os.path.expanduser(spec.settings.output_dir or "docs/debates")  # noqa: PTH111
        folder = os.path.realpath(self.root / shelf)
        if self._cwd and Path(folder).is_relative_to(self.root):
            return replace(spec, cwd=self._cwd, settings=replace(spec.settings, output_dir=folder))
        note = f"The debate was not saved, since {shelf} is not inside a project's workspace."
        return replace(spec, cwd=None, notes=(*spec.notes, note))

    def keep(self, id: str, handle: Handle) -> None:
        with Store() as store:
            store.record(self._journal, f"{id}/{time.time_ns()}", handle)

    def handle(self, id: str) -> Handle:
        """By a run's id, or by the ticket that stood for it while it was being prepared."""
        with Store() as store:
            kept = list(store.entries(self._journal, f"{id}/", Handle).values())
        if not kept:
            raise MootError(
                f"No run {id} was started in this workspace. "
                "If the server stopped while preparing it, nothing was spent: make the first call again."
            )
        return kept[-1] if kept[-1].run == id else self.handle(kept[-1].run)
