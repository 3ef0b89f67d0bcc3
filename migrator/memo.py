"""Answers that are worked out on first need, and live as long as the file or project they are about."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast


class Memo:
    def __init__(self) -> None:
        self.answers: dict[tuple[Any, ...], Any] = {}


Holder = TypeVar("Holder", bound=Memo)
Answer = TypeVar("Answer")
Rest = ParamSpec("Rest")


def remembered(
    ask: Callable[Concatenate[Holder, Rest], Answer],
) -> Callable[Concatenate[Holder, Rest], Answer]:
    """Cache a function's result on its first argument; the others are positional and hashable."""

    @wraps(ask)
    def cached(holder: Holder, *rest: Any) -> Answer:
        key = (ask, *rest)
        if key not in holder.answers:
            holder.answers[key] = cast(Callable[..., Answer], ask)(holder, *rest)
        return cast(Answer, holder.answers[key])

    return cast("Callable[Concatenate[Holder, Rest], Answer]", cached)
