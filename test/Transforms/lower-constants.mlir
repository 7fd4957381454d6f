// RUN: kybos-opt %s --kybos-widen-index --kybos-lower-constants \
// RUN:   | FileCheck %s --implicit-check-not=memref.

memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]>

// CHECK-LABEL: @k
// CHECK: kybos.position
// CHECK: kybos.check {{.*}}primes{{.*}} kind index
// CHECK: kybos.lookup dense<[2, 3, 5]>
kybos.kernel @k(%item: i64) -> i32 {
  %primes = memref.get_global @primes : memref<3xi32>
  %i = arith.index_cast %item : i64 to index
  %prime = memref.load %primes[%i] : memref<3xi32>
  kybos.return %prime : i32
}
