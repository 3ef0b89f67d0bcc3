"""Tests of a file's bytes that tell which analyses can find anything in it. They are cheap to import."""

import re

from migrator.gpu.cpp_words import words_of
from migrator.gpu.python_kernels import gpu_code
from migrator.languages import Language
from migrator.memo import remembered
from migrator.search import holds, search_for
from migrator.source import Source

from .._triggers import (
    GFX9_INSTRUCTIONS,
    MASK_WORDS,
    SHUFFLES_AND_VOTES,
    SPLITS_BY_64,
    STEPS_OF_64,
    SYNC_CALLS,
    WAVE_CALLS,
)
from .names import role_of

_SIXTY_FOUR = (rb"6[34]?", rb"0[xX]0*(?:3[fF]|40)")
_AS_A_VALUE = rb"[uUlL]*[ \t]*(?:[;,:)}>/\r\n]|if\b)"
_WIDTH_NAME = (b"warp", b"wave", b"lane", b"wf_", b"simd", b"group", b"vector_")
# These are tried where a trigger starts. "Allotted", `shflags` and a device's `warpSize` field say nothing.
_SHUFFLE_OR_VOTE = re.compile(
    rb"shfl(?:up|down|xor|sync|(?![a-z]))|SHFL(?:UP|DOWN|XOR|SYNC|(?![A-Z]))"
    rb"|(?<=__b)allot|(?:(?<=[bB])allot|BALLOT)\w*\s*[(<]"
)
_LANE_WORDS = (b"warpSize", b"lane_id", *SPLITS_BY_64)
_LANE_NUMBER = re.compile(
    rb"(?<![.>])warpSize|lane_id|(?:(?<=Idx[._])|(?<=[iI]d)|(?<=_inde))x (?:& (?:63|0x3[fF])|% 64|>> 6)(?!\d)"
)
# Of these triggers, only the builtins have look-alikes, such as `__popcount` and Python's `__reduce__`.
_ON_A_MASK = re.compile(rb"(?:__popc|__ffs|__clz|__match_a(?:ny|ll))(?:ll|_sync)?\s*\(|[^_ ]")
_SYNC_CALL = re.compile(rb"__reduce_\w+_sync|[^_ ]")
_SPLIT_BY_NAME = re.compile(rb"Idx\.x ?[%&] ?\(?[\w:]*(?:WarpSize|WA(?:RP|VE)_SIZE)")
COLLECTIVE = re.compile(
    rb"(?:cub::Warp(?:Reduce|Scan)|rocprim::warp_(?:reduce|scan))<(?:[^,<>;]|<[^<>;]*>)*>"
)
# In assembly, in a helper's name, or as the control word of a DPP move.
ONLY_ON_64 = re.compile(
    rb"row_bcast(?=[:(])|wave_(?:sh|ro)[lr]:1|s_\w+_b64[^\"\n]*\bexec\b|0x1(?:3[048cC]|4[23])\b"
)
ARGUMENT_OF_64 = re.compile(rb"64(?<=[<(, ]64)(?<![-+*/%=&|^?:] 64)[uU]?(?=\s*[,>)])")
QUOTED_TARGET = re.compile(rb"""gfx(?<=["']gfx)\d""")
_A_WIDTH = re.compile(rb"(?i)wa(?:rp|ve)(?:front)?(?:_?(?:size|sz|width|32|64)|\s*=)")
_REACH = 400  # from a width's name to its value


@remembered
def may_shuffle_or_vote(source: Source) -> bool:
    return _confirms(source, SHUFFLES_AND_VOTES, _SHUFFLE_OR_VOTE)


def may_use_masks(source: Source) -> bool:
    return _confirms(source, MASK_WORDS, _ON_A_MASK)


def may_pass_sync_mask(source: Source) -> bool:
    if may_shuffle_or_vote(source) or _confirms(source, SYNC_CALLS, _SYNC_CALL):
        return True
    places = (ones.start() for ones in re.finditer(rb"0[xX][fF']{9}", source.data))
    statements = (source.data[max(0, at - _REACH) : at].rpartition(b";")[2] for at in places)
    return any(re.search(rb"(?i)mask|lane|\(", statement) for statement in statements)


def _confirms(source: Source, triggers: tuple[bytes, ...], pattern: re.Pattern[bytes]) -> bool:
    places = search_for(*triggers).starts_in(source.data)
    return any(pattern.match(gpu_code(source).data, at) for at in places)


@remembered
def may_set_64(source: Source) -> bool:
    data = source.data
    if source.language is Language.PYTHON and not holds(data, *WAVE_CALLS):
        return holds(data, b"64 if", b"else 64", b"= 64", b"return 64") and holds(
            data.lower(), b"hip", b"rocm"
        )
    if b"reqd_sub_group" in data:
        return True
    # Each pattern starts with one byte, which makes its search fast.
    numbers = (each.start() for number in _SIXTY_FOUR for each in re.finditer(number + _AS_A_VALUE, data))
    leads = (data[max(0, at - _REACH) : at] for at in numbers if data[at - 1 : at] in b" \t=({?,")
    return any(map(_may_name_a_width, leads))


def _may_name_a_width(lead: bytes) -> bool:
    """A function's result and a constructor's argument are named before their statement."""
    statement = lead[max(lead.rfind(b";"), lead.rfind(b"}")) + 1 :]
    named = lead if b"return" in statement or b"const" in statement else statement
    return holds(named.lower(), *_WIDTH_NAME) and any(map(role_of, words_of(named)))


@remembered
def may_mix(source: Source) -> bool:
    data = source.data
    if may_shuffle_or_vote(source) or _confirms(source, _LANE_WORDS, _LANE_NUMBER):
        return True
    if source.language is Language.PYTHON or not holds(data, b"hreadIdx", b"get_local_", b"sub_group"):
        return False
    if holds(data, b"::Warp", b"::warp_") and COLLECTIVE.search(data):
        return True
    if holds(data, b"+= 32", b"+= 64", b"* 32", b"* 64") and _SPLIT_BY_NAME.search(data):
        return True
    return holds(data, b"& 31", b"&31", b"0x1f", b"0x1F", b"% 32", b"%32") or may_set_64(source)


def may_pick_by_name(source: Source) -> bool:
    places = (target.start() for target in QUOTED_TARGET.finditer(source.data))
    around = (source.data[max(0, at - _REACH) : at + _REACH] for at in places)
    return any(holds(text, b"32", b"64") and _A_WIDTH.search(text) for text in around)


def may_pass_64(source: Source) -> bool:
    data = source.data
    launches = holds(data, b"hipLaunchKernelGGL", b"__global__") or re.search(rb">>>[\s\\]*\(", data)
    return bool(launches) and bool(ARGUMENT_OF_64.search(data))


def may_need_gfx9(source: Source) -> bool:
    return holds(source.data, *GFX9_INSTRUCTIONS) and bool(ONLY_ON_64.search(source.data))


def may_trust_lockstep(source: Source) -> bool:
    data = source.data
    return holds(data, *STEPS_OF_64) and holds(data, b"+ 32]", b"+32]") and holds(data, b"+ 16]", b"+16]")
