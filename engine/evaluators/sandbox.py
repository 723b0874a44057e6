"""Evaluator code, run in pydantic-monty: another process, with no files and no network."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pydantic_monty import Monty, MontyCrashedError, MontyError, MontyRuntimeError, MontySyntaxError

from engine.runtime.jobs import Progress
from engine.text.display import shorten
from engine.text.trajectory_json import trajectory_as_json
from store.records.evaluator import Result
from store.records.trajectory import Trajectory

TIME_LIMIT_SECONDS = 2.0
MEMORY_LIMIT_MB = 256
MAX_REASON_CHARS = 300
WORKERS = 2
OVERRUNS_BEFORE_GIVING_UP = 3

_TOO_SLOW = f"The code ran for more than {TIME_LIMIT_SECONDS:g} seconds on one conversation."
_TOO_BIG = f"The code used more than {MEMORY_LIMIT_MB} MB of memory."
_EXPLANATIONS: dict[type[BaseException], str] = {
    TimeoutError: _TOO_SLOW,
    MemoryError: _TOO_BIG,
    PermissionError: "The code tried to use a file. Evaluator code has no files and no network.",
}


class Sandbox:
    """Each trajectory gets a fresh interpreter, so that none can affect another's result."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._pool = Monty(max_processes=WORKERS, request_timeout=TIME_LIMIT_SECONDS * 5)
        self._overruns: dict[str, list[str]] = {}

    def __enter__(self) -> "Sandbox":
        self._pool.__enter__()
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.__exit__(*error)

    def run(self, code: str, trajectories: list[Trajectory]) -> list[Result]:
        with ThreadPoolExecutor(WORKERS) as threads:
            return list(threads.map(lambda trajectory: self._run_one(code, trajectory), trajectories))

    def problem_with(self, code: str) -> str | None:
        """Why the code cannot be an evaluator at all."""
        try:
            self._execute(code, "evaluate", {})
        except MontyError as error:
            if isinstance(error.exception(), NameError) and "'evaluate'" in str(error):
                return "The code must define evaluate(trace)."
            return _explain(error)
        return None

    def _run_one(self, code: str, trajectory: Trajectory) -> Result:
        self._progress.check()
        # Code that overruns again and again would take hours over a whole import.
        overruns = self._overruns.setdefault(code, [])
        if len(overruns) >= OVERRUNS_BEFORE_GIVING_UP:
            return Result("error", reason=f"Not run, after it failed on others: {overruns[0]}")
        try:
            answer = self._execute(code, "evaluate(_trace)", {"_trace": trajectory_as_json(trajectory)})
        except MontyError as error:
            if (reason := _explain(error)) in (_TOO_SLOW, _TOO_BIG):
                overruns.append(reason)
            return Result("error", reason=reason)
        return _result(answer, trajectory)

    def _execute(self, code: str, expression: str, inputs: dict[str, Any]) -> Any:
        with self._pool.checkout(
            limits={"max_feed_duration_secs": TIME_LIMIT_SECONDS, "max_memory": MEMORY_LIMIT_MB << 20},
            os_policy={"sleep": "zero"},
        ) as session:
            return session.feed_run(f"{code}\n{expression}", inputs=inputs, print_callback=lambda *_: None)


def _explain(error: MontyError) -> str:
    if isinstance(error, MontyCrashedError):
        return _TOO_SLOW if error.timed_out else _TOO_BIG
    if explanation := _EXPLANATIONS.get(type(error.exception())):
        return explanation
    if isinstance(error, MontySyntaxError | MontyRuntimeError):
        line = "".join(f"Line {frame.line}: " for frame in error.traceback()[-1:])
        return shorten(f"{line}{error.display('type-msg')}", MAX_REASON_CHARS)
    return shorten(str(error), MAX_REASON_CHARS)


def _result(answer: Any, trajectory: Trajectory) -> Result:
    if answer is None or isinstance(answer, bool):
        answer = {"failed": bool(answer)}
    if not isinstance(answer, dict) or not isinstance(answer.get("failed", ""), bool | None):
        wanted = 'True, False or a dict whose "failed" is True, False or None'
        return Result(
            "error", reason=f"evaluate returned a {type(answer).__name__}. It must return {wanted}."
        )
    reason = shorten(str(answer.get("reason") or ""), MAX_REASON_CHARS)
    if not answer["failed"]:
        return Result("skipped", reason=reason) if answer["failed"] is None else Result("clear")
    positions = answer.get("turns") or []
    valid = range(-len(trajectory.turns), len(trajectory.turns))
    if not isinstance(positions, list | tuple) or not all(type(p) is int and p in valid for p in positions):
        return Result("error", reason='"turns" must list numbers of turns in this conversation.')
    turns = [trajectory.turns[position].key for position in positions]
    return Result("hit", list(dict.fromkeys(turns)), reason or "The evaluator's code flagged it.")
