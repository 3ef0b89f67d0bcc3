"""A place where a function counts by two widths at once, and how that is worded."""

from typing import Literal, NamedTuple

from .expressions import Expr
from .unit import gpus_with


class Mix(NamedTuple):
    kind: Literal[
        "short ladder",
        "unread ladder",
        "broadcast",
        "lane number",
        "first thread",
        "share",
        "last lane",
        "far shuffle",
        "stride",
        "branch",
    ]
    expr: Expr
    assumed: int
    other: str = ""  # the code that uses the hardware's width
    cause: Expr | None = None  # what sets the assumed width


def message(mix: Mix) -> str:
    code, other_gpus = f"`{mix.expr.written}`", gpus_with(96 - mix.assumed)
    return {
        "short ladder": f"These shuffles span 32 lanes, but {mix.other} counts whole waves, so on "
        f"{other_gpus} half of each wave is left out. Use `gfx_wave::reduce` or `gfx_wave::inclusive_scan`.",
        "unread ladder": f"These shuffles span 32 lanes, which is half a wave on {other_gpus}. If the whole "
        "wave is meant, use `gfx_wave::reduce`, and otherwise give them a width of 32.",
        "broadcast": f"{code} counts its source over the whole wave, in code that works in groups of "
        f"{mix.assumed}, so on {other_gpus} a group reads the wrong lane. Give it the group's width, as in "
        "`gfx_wave::broadcast(value, lane, 32)`.",
        "lane number": f"{code} takes a wave to have {mix.assumed} lanes, but {mix.other} spans the real "
        f"one, so the two disagree on {other_gpus}. Use `gfx_wave::lane_id()` and `gfx_wave::size()`.",
        "first thread": f"{code} multiplies by the real width, but {mix.other} counts groups of "
        f"{mix.assumed}, so on {other_gpus} it is not the group's first thread. Use one width in both.",
        "share": f"{code} gives each wave {mix.assumed} items, but {mix.other} counts the real wave's lanes, "
        f"so on {other_gpus} items are {'left out' if mix.assumed == 64 else 'taken twice'}. Multiply by "
        "`gfx_wave::size()`.",
        "last lane": f"{code} takes lane {mix.assumed - 1} for the last, but {mix.other} scans the whole "
        f"wave, so the total is elsewhere on {other_gpus}. Use `gfx_wave::size() - 1`.",
        "stride": f"{code} steps by {mix.assumed} from {mix.other}, which counts the real wave's lanes, so "
        f"on {other_gpus} items are {'left out' if mix.assumed == 64 else 'taken twice'}. Step by "
        "`gfx_wave::size()`.",
        "branch": f"{code} gives every AMD GPU 64 lanes, so it is wrong on {other_gpus}. Use "
        "`gfx_wave::lane_id()` and `gfx_wave::size()`.",
        "far shuffle": f"{code} makes a shuffle read lane 32 or above, which does not exist on {other_gpus}, "
        "so the result is wrong there. Use `gfx_wave::reduce` or `gfx_wave::size()`.",
    }[mix.kind]
