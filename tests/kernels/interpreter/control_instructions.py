"""Branches, barriers, and the waits and hints that mean nothing where every access completes at once."""

from .table import define

_BRANCHES = {
    "s_branch": lambda wave: True,
    "s_cbranch_scc0": lambda wave: not wave.scc,
    "s_cbranch_scc1": lambda wave: wave.scc,
    "s_cbranch_vccz": lambda wave: not wave.mask_bits(wave.vcc),
    "s_cbranch_vccnz": lambda wave: wave.mask_bits(wave.vcc),
    "s_cbranch_execz": lambda wave: not wave.mask_bits(wave.exec),
    "s_cbranch_execnz": lambda wave: wave.mask_bits(wave.exec),
}


@define(" ".join(_BRANCHES))
def branch(wave, instruction):
    if _BRANCHES[instruction.opcode](wave):
        wave.pc = wave.kernel.labels[instruction.operands[0].value]


@define("s_barrier")
def barrier(wave, instruction):
    wave.state = "barrier"


@define("s_endpgm")
def end(wave, instruction):
    wave.state = "ended"


@define(
    """s_nop v_nop s_sleep s_clause s_delay_alu s_inst_prefetch s_set_inst_prefetch_distance s_sendmsg
    s_waitcnt s_waitcnt_vscnt s_waitcnt_depctr
    buffer_gl0_inv buffer_gl1_inv buffer_inv buffer_invl2 buffer_wbl2 buffer_wbinvl1 buffer_wbinvl1_vol""",
    modifiers=None,
)
def ignore(wave, instruction):
    pass
