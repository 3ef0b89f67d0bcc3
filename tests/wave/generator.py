"""Makes kernels from pieces that were written for 32 lanes. Each piece changes the variable `v`."""

from random import Random
from typing import NamedTuple


class Piece(NamedTuple):
    faulty: str
    widened: str = ""  # what it must do on a whole wave, if that is other text


SHUFFLES = ("__shfl", "__shfl_up", "__shfl_down", "__shfl_xor")
REDUCTIONS = ("__reduce_add_sync", "__reduce_min_sync", "__reduce_max_sync")

# These never ask for the wave's size. On any GPU, their rewrites must do what they do on 32 lanes.
IN_GROUPS = [
    Piece(text)
    for text in (
        *(f"v += {name}(v, STEP);" for name in SHUFFLES),
        *(f"v ^= {name}_sync(FULL, v, STEP);" for name in SHUFFLES),
        *(f"v -= {name}_sync(FULL, v, 3, 8);" for name in SHUFFLES),
        *(f"v += {name}(FULL, v);" for name in REDUCTIONS),
        *(f"v += 7 * {name}(RARE) + {name}(!(RARE));" for name in ("__any", "__all")),
        *(f"v += 7 * {name}(FULL, RARE) + {name}(FULL, !(RARE));" for name in ("__any_sync", "__all_sync")),
        "for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(FULL, v, d);",
        "unsigned m = __ballot(VOTE); v += __popc(m & ((1u << (threadIdx.x % 32)) - 1));",
        "unsigned m = __ballot_sync(FULL, VOTE); v += __ffs(m) + __clz(m);",
        "unsigned m = __ballot(VOTE); if (m >> threadIdx.x % 32 & 1) v += __shfl_sync(m, v, __ffs(m) - 1);",
        "unsigned m = __ballot(VOTE); v += __popc(m & __lanemask_lt());",
        "if (VOTE) v += __popc(__activemask());",
        "const unsigned all = FULL; v += __shfl_sync(all, v, STEP);",
        "__syncwarp(FULL); v += 1;",
    )
]

_SHARED_TOTAL = """__shared__ int totals[4];
    int s = v;
    for (int d = %s; d > 0; d >>= 1) s += __shfl_xor(s, d);
    if (lane == 0) totals[threadIdx.x / warpSize] = s;
    __syncthreads();
    v += totals[threadIdx.x / warpSize];"""

# These stand beside `warpSize`, so their rewrites must act on the whole wave.
ON_WHOLE_WAVE = [
    *(Piece(f"v ^= {name}_sync(FULL, v, 3);", f"v ^= {name}(v, 3);") for name in SHUFFLES),
    *(Piece(f"v += {name}(FULL, v);") for name in REDUCTIONS),
    *(Piece(f"v += {name}_sync(FULL, RARE);", f"v += {name}(RARE);") for name in ("__any", "__all")),
    Piece("unsigned m = __ballot(VOTE); v += __popc(m);", "v += __popcll(__ballot(VOTE));"),
    Piece("v += __ffs(__ballot_sync(FULL, VOTE)) - 1;", "v += __ffsll(__ballot(VOTE)) - 1;"),
    Piece("if (VOTE) v += __popc(__activemask());", "if (VOTE) v += __popcll(__activemask());"),
    Piece(
        "int k = __ballot(VOTE); v += __popc(k & ((1 << lane) - 1));",
        "v += __popcll(__ballot(VOTE) & ((1ull << lane) - 1));",
    ),
    Piece("if (__ballot(VOTE) & (1u << lane)) v += 9;", "if (VOTE) v += 9;"),
    Piece("if (__ballot(v != -1) == 0xffffffff) v += 9;", "v += 9;"),
    Piece(
        "int s = 0; for (int i = lane; i < 100; i += 32) s += i; v += s;",
        "for (int i = lane; i < 100; i += warpSize) v += i;",
    ),
    Piece(
        _SHARED_TOTAL % "16",
        _SHARED_TOTAL % "warpSize / 2",
    ),
    Piece(
        "for (int d = 1; d < 32; d *= 2) { int b = __shfl_up(v, d); if (lane >= d) v += b; }",
        "for (int d = 1; d < warpSize; d *= 2) { int b = __shfl_up(v, d); if (lane >= d) v += b; }",
    ),
    Piece("constexpr int n = warpSize; v += n;", "v += warpSize;"),
    Piece("v += __AMDGCN_WAVEFRONT_SIZE;", "v += warpSize;"),
    Piece("v += __AMDGCN_WAVEFRONT_SIZE__;", "v += warpSize;"),
]

_KERNEL = """#include <hip/hip_runtime.h>
__global__ void run(const int* in, int* out) {
  int v = in[threadIdx.x];
%s
  out[threadIdx.x] = v;
}
"""
# Each kernel has one fault that is sure to be reported, since one finding rewrites the whole function.
_OPENINGS = {
    True: Piece("v += __shfl_xor_sync(FULL, v, 1);"),
    False: Piece(
        "const int lane = threadIdx.x % warpSize; v += __shfl_xor_sync(FULL, v, 1) + lane;",
        "const int lane = threadIdx.x % warpSize; v += __shfl_xor(v, 1) + lane;",
    ),
}


class Kernel(NamedTuple):
    in_groups: bool
    faulty: str
    widened: str


def kernels(seed, pieces_in_each=4):
    """Deals out all the pieces."""
    random = Random(seed)
    for in_groups, pieces in ((True, IN_GROUPS), (False, ON_WHOLE_WAVE)):
        dealt = random.sample(pieces, len(pieces))
        for first in range(0, len(dealt), pieces_in_each):
            yield _kernel(random, in_groups, dealt[first : first + pieces_in_each])


def _kernel(random, in_groups, pieces):
    faulty, widened = [], []
    for piece in (_OPENINGS[in_groups], *pieces):
        fillings = {
            "FULL": random.choice(("0xffffffff", "0xFFFFFFFFu", "~0u", "-1")),
            "STEP": str(random.randrange(1, 32)),
            "VOTE": f"v % {random.choice((3, 7, 9))} != 1",
            "RARE": f"threadIdx.x == {random.randrange(33, 62)}",
        }
        for lines, text in ((faulty, piece.faulty), (widened, piece.widened or piece.faulty)):
            for blank, filling in fillings.items():
                text = text.replace(blank, filling)
            lines.append(
                f"  {{ {text} }}\n  v = (v * 7 + in[threadIdx.x]) & 0xfff;" if lines else f"  {text}"
            )
    return Kernel(in_groups, _KERNEL % "\n".join(faulty), _KERNEL % "\n".join(widened))
