// RUN: kybos-opt %s --kybos-lower-constants --verify-diagnostics

memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]>
func.func private @read(memref<3xi32>)

func.func @main() {
  // expected-error @+1 {{only loaded from; run --kybos-prepare first}}
  %primes = memref.get_global @primes : memref<3xi32>
  call @read(%primes) : (memref<3xi32>) -> ()
  return
}
