"""Public: what a compiled step is written with. A "lane" holds one run of a group."""

from tailaudit.simulation.compiled import dot, inline, kernel
from tailaudit.simulation.draws import (
    current_word,
    draw_row,
    draw_signs,
    draw_word,
    move_on,
    pick_row,
    uniform,
)
from tailaudit.simulation.lane_arrays import empty, group, load, store, take_row
from tailaudit.simulation.lanes import (
    WIDTH,
    fma,
    in_any_run,
    shifted,
    signed,
    top_bit,
    where,
    width_for,
)
