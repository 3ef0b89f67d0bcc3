"""Answers that are worked out on first need, and live as long as the file or project they are about."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, cast

_UNASKED = sentinel("_UNASKED")


class Memo:
    def __init__(self) -> None:
        self.answers: dict[tuple[Any, ...], Any] = {}


def remembered[Holder: Memo, **Rest, Answer](
    ask: Callable[Concatenate[Holder, Rest], Answer],
) -> Callable[Concatenate[Holder, Rest], Answer]:
    """Cache a function's result on its first argument. The others must be positional and hashable."""

    call: Callable[..., Answer] = ask

    @wraps(ask)
    def cached(holder: Holder, *rest: Any) -> Any:
        key = (ask, *rest)
        answer = holder.answers.get(key, _UNASKED)
        if answer is _UNASKED:
            answer = holder.answers[key] = call(holder, *rest)
        return answer

    return cast("Callable[Concatenate[Holder, Rest], Answer]", cached)


def is_answered[Holder: Memo](holder: Holder, question: Callable[[Holder], object]) -> bool:
    return (vars(question)["__wrapped__"],) in holder.answers
