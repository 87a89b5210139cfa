"""How a method is described in the table. Describing one does not import its code."""

import inspect
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from aggregator.errors import InputError

if TYPE_CHECKING:
    from aggregator.iteration import Estimate
    from aggregator.votes import Votes


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type  # int, float or str
    default: Any
    help: str
    minimum: float | None = None
    maximum: float | None = None
    choices: tuple[str, ...] = ()

    def check(self, given: object) -> Any:
        """The value as this parameter's kind; text is converted."""
        if self.kind is str:
            if self.choices and given not in self.choices:
                raise self._refusal(f"one of {', '.join(self.choices)}", given)
            return str(given)
        try:
            number = float(str(given))
        except ValueError:
            number = math.nan
        if not math.isfinite(number) or self.kind(number) != number:
            raise self._refusal("a whole number" if self.kind is int else "a number", given)
        if self.minimum is not None and number < self.minimum:
            raise self._refusal(f"at least {self.minimum}", given)
        if self.maximum is not None and number > self.maximum:
            raise self._refusal(f"at most {self.maximum}", given)
        return self.kind(number)

    def _refusal(self, expected: str, given: object) -> InputError:
        return InputError(f"{self.name} must be {expected}, not {given!r}.")


def common(iterations: int = 100, tol: float = 1e-5) -> tuple[Parameter, ...]:
    """The parameters that every method takes, with this method's defaults."""
    stop = "Stop once less than this share of the probability moves; 0 runs every iteration."
    return (
        Parameter("iterations", int, iterations, "The most iterations to run.", 1, 100_000),
        Parameter("tol", float, tol, stop, 0, 1),
        Parameter("seed", int, 0, "Seeds a method that draws random numbers.", 0, 2**32 - 1),
    )


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    summary: str
    module: str  # under aggregator.methods; it defines `estimates` (see aggregator.iteration)
    parameters: tuple[Parameter, ...] = common()
    uses_clusterings: bool = False  # if neither flag is set, the method never sees them
    needs_clusterings: bool = False
    kinds: tuple[str, ...] = ("choice", "scale")  # of `aggregator.questions`

    def check(self, params: Mapping[str, object]) -> dict[str, Any]:
        """Every parameter's value, converted and with defaults filled in."""
        known = {parameter.name: parameter for parameter in self.parameters}
        for name in params:
            if name not in known:
                takes = ", ".join(known)
                raise InputError(f"{self.name} has no parameter {name!r}. It takes {takes}.")
        return {
            name: parameter.check(params[name]) if name in params else parameter.default
            for name, parameter in known.items()
        }

    def start(self, votes: "Votes", params: Mapping[str, Any]) -> Iterator["Estimate"]:
        """Call the method with those of the checked parameters that its signature names."""
        estimates = import_module(f"aggregator.methods.{self.module}").estimates
        wanted = inspect.signature(estimates).parameters
        return estimates(votes, **{name: params[name] for name in params if name in wanted})
