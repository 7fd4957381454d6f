// RUN: kybos-opt %s --kybos-flatten-kernels --verify-diagnostics

func.func private @helper(memref<?xf32>)

kybos.kernel @k(%item: i64, %values: memref<?xf32>) {
  // expected-error @+1 {{takes an array, and must first go through kybos-prepare}}
  func.call @helper(%values) : (memref<?xf32>) -> ()
  kybos.return
}
