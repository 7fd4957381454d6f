// RUN: kybos-opt %s --split-input-file --verify-diagnostics --kybos-outline-fills

// expected-error @+1 {{names that start with 'fill.' are kept}}
kybos.kernel @fill.mine(%item: i64) {
  kybos.return
}
