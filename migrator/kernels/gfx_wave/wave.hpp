// gfx_wave: wave operations and float atomics that are right at 32 and at 64 lanes, under HIP and CUDA.
// Include this header only. A plain host compiler sees the bounds, mask64_t and the pair-list layout.
#ifndef GFX_WAVE_WAVE_HPP
#define GFX_WAVE_WAVE_HPP

#include "active.hpp"
#include "atomic.hpp"
#include "block.hpp"
#include "block_reduce.hpp"
#include "compact.hpp"
#include "lanes.hpp"
#include "pair_forces.hpp"
#include "pair_list.hpp"
#include "query.hpp"
#include "reduce.hpp"
#include "scan.hpp"
#include "shuffle.hpp"
#include "width.hpp"

#endif
