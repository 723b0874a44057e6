"""Getting a model's quick copy, which is downloaded and converted on first use."""

import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from engine.models.local.catalog import Model, method_of
from engine.models.local.errors import ModelUnavailableError
from engine.runtime.jobs import Progress
from engine.runtime.versions import NO_MODEL

RETRY_SECONDS = 120


_failures: dict[Path, tuple[float, str]] = {}


def obtain(model: Model) -> Path:
    """The folder of the model's quick copy."""
    folder = model.folder
    if folder.is_dir():
        return folder
    retry_at, problem = _failures.get(folder, (0.0, ""))
    if time.monotonic() < retry_at:  # an unreachable hub is slow to say so
        raise ModelUnavailableError(problem)
    try:
        _convert_once(model)
    except Exception as error:  # the hub client, torch and onnx each raise their own
        cause = str(error).strip().partition("\n")[0][:160] or type(error).__name__
        problem = f"The language model {model.name} could not be downloaded or prepared ({cause})."
        _failures[folder] = time.monotonic() + RETRY_SECONDS, problem
        raise ModelUnavailableError(problem) from error
    return folder


def obtain_or_note(models: Sequence[Model], progress: Progress, otherwise: str) -> str:
    """The method to record: the models, or NO_MODEL with a note that says what is done `otherwise`."""
    try:
        for model in models:
            if not model.folder.is_dir():
                progress.begin(f"Downloading and preparing {model.name}, once")
                obtain(model)
    except ModelUnavailableError as error:
        progress.note(f"{error} {otherwise}")
        return NO_MODEL
    return method_of(*models)


def _convert_once(model: Model) -> None:
    model.folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{model.folder}.lock"):
        if model.folder.is_dir():
            return
        from engine.models.local.conversion import convert

        draft = Path(f"{model.folder}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        convert(model, draft)
        draft.rename(model.folder)
