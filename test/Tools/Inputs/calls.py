"""Prints a program with DEPTH helpers, of which each calls the next WIDTH times."""

import sys

depth, width = map(int, sys.argv[1:])

print("""
func.func @main() {
  %items = arith.constant 10 : i64
  %sum = kybos.sum @k items %items -> i64
  kybos.print "{}" (%sum : i64)
  return
}
kybos.kernel @k(%item: i64) -> i64 {
  %result = func.call @f1(%item) : (i64) -> i64
  kybos.return %result : i64
}""")
for level in range(1, depth + 1):
    print(f"func.func private @f{level}(%x0: i64) -> i64 {{")
    for i in range(width):
        step = f"func.call @f{level + 1}(%x{i}) : (i64) -> i64"
        square = f"arith.muli %x{i}, %x{i} : i64"
        print(f"  %x{i + 1} = {step if level < depth else square}")
    print(f"  return %x{width} : i64\n}}")
