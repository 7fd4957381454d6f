#!/bin/sh
# in-any-order.sh SCRATCH FILE [CASE...]
#
# Runs FILE as it stands, and after MLIR's passes in several orders. Each time,
# it runs once with each CASE as its argument, and must print what FILE's CHECK
# lines say. STOCK_OPT, if set, is mlir-opt with Kybos as its plugin.
set -eu
scratch=$1 file=$2
shift 2
cases=$*

check() {
  for case in ${cases:-none}; do
    KYBOS_VISIBLE_DEVICES=native kybos run "$1" ${cases:+"$case"} 2>&1 ||
      echo "exit status $?"
  done | FileCheck "$file"
}

check_after() {
  echo "$tool: $1" >&2
  $tool "$file" --pass-pipeline="builtin.module($1)" --mlir-print-debuginfo \
    -o "$scratch"
  check "$scratch"
}

motion=loop-invariant-code-motion
all=sccp,$motion,inline,cse,canonicalize,symbol-dce

check "$file"
tool=kybos-opt
for passes in canonicalize cse $motion $all; do
  check_after $passes
  check_after kybos-prepare,$passes
done
check_after kybos-prepare,kybos-portable,$all

if [ -n "${STOCK_OPT:-}" ]; then
  tool=$STOCK_OPT
  check_after kybos-prepare,canonicalize
  check_after kybos-prepare,mem2reg,sroa,control-flow-sink,$all
  check_after kybos-prepare,kybos-portable,kybos-pin,$all,kybos-unpin
fi
