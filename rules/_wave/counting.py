"""How a function counts lanes: in groups of a fixed size, or by the hardware's wave."""

from migrator.memo import remembered

from .callers import callers
from .calls import GIVE_MASKS, wave_calls
from .expressions import Expr
from .hints import COLLECTIVE
from .ladders import helper_spans, own_span, wave_rungs
from .lanes import Split, in_first_32, names_a_lane, splits
from .lookup import readers
from .masks import mask_sinks, picks_a_part
from .scope import Scope
from .unit import HARDWARE, Unit
from .values import may_run, value


def lane_splits(unit: Unit, scope: Scope, width: int) -> list[Split]:
    found = (split for split in splits(unit, scope) if split.width == width)
    return [split for split in found if width == HARDWARE or names_a_lane(split)]


@remembered
def hardware_use(unit: Unit, scope: Scope) -> Expr | None:
    """Something that shows that the function means the hardware's wave."""
    numbers = [split.expr for split in lane_splits(unit, scope, HARDWARE) if not _is_regrouped(split)]
    ladders = [call for call, span in helper_spans(unit, scope) if span == HARDWARE]
    if own_span(unit, scope) == HARDWARE:
        ladders.append(max(wave_rungs(unit, scope), key=lambda rung: rung.span or 0).limit)
    return next(iter(numbers + ladders + collectives(scope)), None)


def collectives(scope: Scope) -> list[Expr]:
    """CUB's and rocPRIM's reductions and scans, which span the whole wave unless they are given a width."""
    places = (
        scope.at(scope.span[0] + each.start(), len(each[0])) for each in COLLECTIVE.finditer(scope.text)
    )
    return [place for place in places if may_run(place)]


def _is_regrouped(number: Split) -> bool:
    """`__lane_id() % 32` counts in groups of 32 on purpose."""
    return any(
        use.outer.op in ("%", "&", "/", ">>") and value(use.outer.parts[-1]) for use in readers(number.expr)
    )


def whole_vote(unit: Unit, scope: Scope) -> Expr | None:
    """A ballot of the whole wave, unless the function picks its own group's bits out of one."""
    sinks = mask_sinks(scope)
    if "to_group32" in scope.words or picks_a_part(scope):
        return None
    votes = [
        call for call in wave_calls(scope) if call.kind in GIVE_MASKS and not in_first_32(unit, call.expr)
    ]
    is_counted = any(sink.kind not in ("test", "comparison", "variable") for sink in sinks)
    return votes[0].expr if votes and is_counted else None


@remembered
def callers_widths(unit: Unit, scope: Scope) -> dict[int, str]:
    """The widths by which the function's callers count lanes, each with one place that does."""
    found: dict[int, str] = {}
    for user, caller in callers(unit, scope.function, 64) if scope.function else ():
        for split in splits(user, caller):
            if split.width == HARDWARE or names_a_lane(split):
                found.setdefault(
                    split.width, f"`{split.expr.written}` at {user.source.cite(split.expr.start)}"
                )
    return found
