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
_UNASKED = object()


def remembered(
    ask: Callable[Concatenate[Holder, Rest], Answer],
) -> Callable[Concatenate[Holder, Rest], Answer]:
    """Cache a function's result on its first argument; the others are positional and hashable."""

    call: Callable[..., Answer] = ask

    @wraps(ask)
    def cached(holder: Holder, *rest: Any) -> Any:
        key = (ask, *rest)
        answer = holder.answers.get(key, _UNASKED)
        if answer is _UNASKED:
            answer = holder.answers[key] = call(holder, *rest)
        return answer

    return cast("Callable[Concatenate[Holder, Rest], Answer]", cached)


def is_answered(holder: Holder, question: Callable[[Holder], object]) -> bool:
    return (vars(question)["__wrapped__"],) in holder.answers
