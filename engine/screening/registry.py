"""Every detector. A module in detectors/ registers itself by defining `DETECTOR`."""

import importlib
import pkgutil

from engine.screening import detectors
from engine.screening.detector import Detector


def _discovered() -> dict[str, Detector]:
    found = {}
    for module in pkgutil.iter_modules(detectors.__path__):
        found[module.name] = importlib.import_module(f"{detectors.__name__}.{module.name}").DETECTOR
        if found[module.name].name != module.name:
            raise ValueError(f"The detector in {module.name}.py must be named {module.name!r}.")
    return found


DETECTORS = _discovered()
SEARCH_FACTS = {
    f"{name} {number}": fact
    for name, detector in DETECTORS.items()
    for number, fact in enumerate(detector.search)
}
