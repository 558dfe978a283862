"""Tails and quantiles with no sampling error, for a dynamic that knows its exact law."""

from tailaudit.base.errors import InputError
from tailaudit.simulation.dynamic import Dynamic
from tailaudit.tails.event import TailEvent
from tailaudit.tails.lattice import Walk


def exact_log_tail(dynamic: Dynamic, event: TailEvent) -> float:
    """The natural logarithm of the event's probability, or minus infinity if it cannot happen."""
    law = dynamic.exact_law() if event.quantity == "X" else None
    if law is None:
        raise InputError(
            f"no exact law of {event.quantity} is known for this instance; "
            "use --method sample or --method split"
        )
    return law.log_tail(event)


def exact_quantile(dynamic: Dynamic, horizon: int, delta: float) -> float:
    """The least x with Pr[X_T > x] <= delta, where the law is a `Walk`."""
    law = dynamic.exact_law()
    if not isinstance(law, Walk):
        raise InputError("no exact quantile is known for this instance")
    return law.quantile(horizon, delta)
