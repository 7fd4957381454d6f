// RUN: kybos run %s | FileCheck %s --match-full-lines
// RUN: kybos compile %s -o %t.kyb
// RUN: kybos run %t.kyb | FileCheck %s --match-full-lines
// RUN: kybos-opt %s --kybos-prepare --kybos-portable -o %t.mlir
// RUN: kybos run %t.mlir | FileCheck %s --match-full-lines
// RUN: %exits 1 kybos run %s 3 2>&1 | FileCheck %s --check-prefix=SHAPE
// RUN: %exits 2 kybos compile %s --target %arch-scalar --emit object -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EXPORT

// SHAPE: collectors.mlir:[[#]]:[[#]]: the tally has the shape (3,)
// EXPORT: kernel 'squares' has a tally or a bank, or prints

!Odd = !kybos.bank<ui8, f32 as ["item", "square"]>

func.func private @note(%odd: !Odd, %item: i64, %square: i64) {
  %byte = arith.trunci %item : i64 to i8
  %x = arith.sitofp %square : i64 to f32
  kybos.bank.append %byte, %x to %odd : i8, f32 to !Odd
  kybos.debug_print "{u8:02d} gives {}\n" (%byte, %x : i8, f32)
  return
}

kybos.kernel @squares(%item: i64, %bins: !kybos.tally, %odd: !Odd) {
  %one = arith.constant 1 : i64
  %parity = arith.andi %item, %one : i64
  %square = arith.muli %item, %item : i64
  kybos.tally.add %square to %bins[%parity] : i64
  %isOdd = arith.trunci %parity : i64 to i1
  scf.if %isOdd {
    func.call @note(%odd, %item, %square) : (!Odd, i64, i64) -> ()
  }
  kybos.return
}

func.func @main(%size: i64 {kybos.default = 2 : i64}) {
  %two = arith.constant 2 : i64
  %four = arith.constant 4 : i64
  %bins = kybos.tally.create(%size) batches %two
  %odd = kybos.bank.create : !Odd
  // CHECK: 01 gives 1.0
  // CHECK-NEXT: 03 gives 9.0
  kybos.launch @squares items %four args(%bins, %odd : !kybos.tally, !Odd)

  %totals = kybos.tally.read total of %bins : memref<2xf64>
  %means = kybos.tally.read mean of %bins : memref<?xf64>
  %errors = kybos.tally.read stderr of %bins : memref<?xf64>
  // CHECK-NEXT: [4, 10] [1, 2.5] [1, 2.5]
  kybos.print "{} {} {}" (%totals, %means, %errors
                          : memref<2xf64>, memref<?xf64>, memref<?xf64>)
  %items = kybos.bank.read %odd field 0 : !Odd -> memref<?xi8>
  %squares = kybos.bank.read %odd field 1 : !Odd -> memref<?xf32>
  // CHECK-NEXT: [1, 3] [1, 9]
  kybos.print "{} {}" (%items, %squares : memref<?xi8>, memref<?xf32>)
  return
}
