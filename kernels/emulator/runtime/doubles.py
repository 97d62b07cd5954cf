"""Beside a GPU, a stream or an event that is made in a watch is real, and has an emulated double.

The double takes part in the checks. The real one is what the program still holds afterwards.
"""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from .streams import Event, Stream, emulated_for
from .watching import unwatched, watching

Method = Callable[..., Any]
MAKERS = (
    *("stream", "external_stream", "event"),
    *("default_stream", "legacy_default_stream", "per_thread_default_stream"),
)
_ORDERS = "record", "wait", "synchronize"
_QUESTIONS = "query", "elapsed_time"


def _to_both(real: Method, double: Method, *args: Any, **named: Any) -> None:
    with unwatched():
        real(*args, **named)
    if watching():
        double(*args, **named)


def _to_one(real: Method, double: Method, *events: Any, **named: Any) -> Any:
    doubles = [emulated_for(event) for event in (*events, *named.values())]
    if watching() and all(isinstance(each, Event) for each in doubles):
        return double(*doubles)
    return real(*events, **named)


def _after_waiting(stream: Any, add: Method, callback: Method, arg: Any = None) -> None:
    if not watching():
        return add(callback, arg)
    stream.synchronize()
    callback(stream, 0, arg)


def doubled(make_real: Any, make_double: Callable[..., Any]) -> Callable[..., Any]:
    """One of Numba's `MAKERS`, joined with the emulator's."""

    @wraps(make_real)
    def make(*args: Any, **named: Any) -> Any:
        with unwatched():
            real = make_real(*args, **named)
        real.emulated = double = make_double(*args, **named)
        if isinstance(double, Stream):
            double.answer_to(int(real))
            real.add_callback = partial(_after_waiting, real, real.add_callback)
        for names, send in (_ORDERS, _to_both), (_QUESTIONS, _to_one):
            for name in filter(partial(hasattr, double), names):
                setattr(real, name, partial(send, getattr(real, name), getattr(double, name)))
        return real

    return make
