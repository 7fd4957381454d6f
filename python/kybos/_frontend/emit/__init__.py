"""The third stage: writes a solved routine as MLIR text.

`functions.py` follows the steps, `paths.py` and `loops.py` make structured control
flow of their jumps, and `ir.py` is what the library's operations write with.
"""
