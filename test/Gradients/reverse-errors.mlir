// RUN: kybos-opt %s --split-input-file --kybos-differentiate --verify-diagnostics

// expected-error @below {{in this mode the array may have at most 7 axes}}
kybos.kernel @deep(%item: i64, %x: memref<1x1x1x1x1x1x1x1xf32>) -> i64 {
  kybos.return %item : i64
}
kybos.gradient @deep.grad of @deep wrt [0] mode reverse

// -----

// expected-error @below {{bytes an item for copies of this kernel's local arrays, and the limit is 1048576}}
kybos.kernel @large(%item: i64, %x: f64, %n: i64) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.index_cast %n : i64 to index
  %local = memref.alloca() : memref<20000xf64>
  scf.for %k = %c0 to %end step %c1 {
    %old = memref.load %local[%k] : memref<20000xf64>
    %new = arith.mulf %old, %x : f64
    memref.store %new, %local[%c0] : memref<20000xf64>
  }
  %first = memref.load %local[%c0] : memref<20000xf64>
  kybos.return %first : f64
}
kybos.gradient @large.grad of @large wrt [0] mode reverse
