// RUN: kybos-opt %s --split-input-file --verify-diagnostics --kybos-inline-helpers

func.func private @f() {
  // expected-error @+1 {{@f is recursive; write it as a loop}}
  func.call @f() : () -> ()
  return
}
kybos.kernel @k(%item: i64) {
  func.call @f() : () -> ()
  kybos.return
}

// -----

// expected-error @+1 {{body}}
func.func private @f()
kybos.kernel @k(%item: i64) {
  func.call @f() : () -> ()
  kybos.return
}
