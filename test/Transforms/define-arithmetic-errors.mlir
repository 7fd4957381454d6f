// RUN: kybos-opt %s --verify-diagnostics --kybos-define-arithmetic

func.func @half(%n: index, %two: index) -> index {
  // expected-error @+1 {{is on 'index', but this pass takes only scalars of a fixed width; run it after kybos-widen-index}}
  %half = arith.divui %n, %two : index
  return %half : index
}
