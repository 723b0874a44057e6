"""The cap on one job. Each request sets its worst case aside first, so parallel ones cannot overshoot."""

import threading
import weakref
from dataclasses import dataclass

from engine.models.hosted.errors import SpendCapError
from engine.models.hosted.pricing import Usage, cost, dollars
from engine.runtime.jobs import Progress
from store.settings import Settings


@dataclass(frozen=True)
class Charge:
    usd: float = 0.0
    unpriced_tokens: int = 0

    @staticmethod
    def of(model: str, usage: Usage, batch: bool = False) -> "Charge":
        usd = cost(model, usage, batch)
        return Charge(unpriced_tokens=usage.total) if usd is None else Charge(usd)


class Budget:
    def __init__(self, progress: Progress, settings: Settings) -> None:
        self._progress: Progress = weakref.proxy(progress)
        self._settings = settings
        self._reserved: list[Charge] = []
        self._changed = threading.Condition()

    @staticmethod
    def of(progress: Progress, settings: Settings) -> "Budget":
        """A job has one Progress, and all its gateways share one budget."""
        if id(progress) not in _budgets:
            weakref.finalize(progress, _budgets.pop, id(progress), None)
        return _budgets.setdefault(id(progress), Budget(progress, settings))

    def reserve(self, worst: Charge) -> None:
        """Waits while requests in flight may yet leave room."""
        with self._changed:
            while not self.try_reserve(worst):
                if not self._reserved:
                    raise self._reached(worst)
                self._changed.wait()

    def try_reserve(self, worst: Charge) -> bool:
        with self._changed:
            held = [*self._reserved, worst]
            if worst.unpriced_tokens:
                tokens = self._progress.unpriced_tokens + sum(charge.unpriced_tokens for charge in held)
                fits = tokens <= self._settings.token_cap
            else:
                usd = self._progress.spent_usd + sum(charge.usd for charge in held)
                fits = usd <= self._settings.spend_cap_usd
            if fits:
                self._reserved.append(worst)
            return fits

    def release(self, worst: Charge) -> None:
        with self._changed:
            self._reserved.remove(worst)
            self._changed.notify_all()

    def spend(self, model: str, usage: Usage, batch: bool = False) -> None:
        charge = Charge.of(model, usage, batch)
        with self._changed:
            self._progress.spent_usd += charge.usd
            self._progress.spent_tokens += usage.total
            self._progress.unpriced_tokens += charge.unpriced_tokens

    def _reached(self, worst: Charge) -> SpendCapError:
        if worst.unpriced_tokens:
            cap = f"token cap of {self._settings.token_cap:,}, having used {self._progress.unpriced_tokens:,}"
        else:
            spent = dollars(self._progress.spent_usd)
            cap = f"spend cap of {dollars(self._settings.spend_cap_usd)}, having spent {spent}"
        return SpendCapError(
            f"Stopped at the {cap}. Start it again to go on from here, or raise the cap in Settings."
        )


_budgets: dict[int, Budget] = {}
