// RUN: kybos-opt %s --split-input-file --verify-diagnostics --kybos-lower-to-nvvm \
// RUN:   | FileCheck %s

// A thread steps through the work items by the size of the grid.
// CHECK-LABEL: func @kybos_kernel
// CHECK-SAME: (%[[REPORT:.*]]: !llvm.ptr, %{{.*}}: !llvm.ptr, %{{.*}}: i64, %[[COUNT:.*]]: i64)
// CHECK: llvm.alloca
// CHECK: sreg.ctaid.x
// CHECK: sreg.tid.x
// CHECK: sreg.nctaid.x
// CHECK: arith.trunci %[[COUNT]]
// CHECK: scf.while
// CHECK: ^bb0(%[[ITEM:.*]]: i32):
// CHECK: llvm.getelementptr %[[REPORT]]
// CHECK: llvm.atomicrmw umax %{{.*}}, %[[ITEM]] syncscope("device") monotonic
// CHECK: arith.addi %[[ITEM]]
func.func @kybos_kernel(%item: i32, %report: memref<?xi32>, %tables: memref<?xi32>,
                        %first: i64, %count: i64) attributes {kybos.entry} {
  %local = memref.alloca() : memref<2xi32>
  %at = arith.index_cast %first : i64 to index
  %old = memref.atomic_rmw maxu %item, %report[%at] : (i32, memref<?xi32>) -> i32
  memref.store %old, %local[%at] : memref<2xi32>
  return
}

// -----

// The loop ends where the entry's own test would leave it nothing to do.
// CHECK-LABEL: func @kybos_kernel
// CHECK: %[[END:.*]] = arith.select
// CHECK: scf.while
// CHECK-NEXT: arith.cmpi ult, %{{.*}}, %[[END]]
func.func @kybos_kernel(%item: i32, %report: memref<?xi32>, %tables: memref<?xi32>,
                        %first: i64, %count: i64) attributes {kybos.entry} {
  %at = arith.index_cast %first : i64 to index
  %none = arith.constant 0 : i32
  %all = arith.trunci %count : i64 to i32
  %failed = memref.load %report[%at] : memref<?xi32>
  %isOff = arith.cmpi ne, %failed, %none : i32
  %end = arith.select %isOff, %none, %all : i32
  %runs = arith.cmpi ult, %item, %end : i32
  scf.if %runs {
    memref.store %item, %tables[%at] : memref<?xi32>
  }
  return
}

// -----

// Only a product of two words is split.
// CHECK-LABEL: func @products
// CHECK-NOT: scf.while
// CHECK: llvm.nvvm.mulhi.ui
// CHECK-NOT: llvm.nvvm.mulhi.ui
// CHECK-COUNT-2: arith.muli {{.*}} : i64
func.func @products(%item: i32, %a: i64, %b: i64, %c: i64, %d: i64) attributes {kybos.entry} {
  %word = arith.constant 0xffffffff : i64
  %tooWide = arith.constant 0x100000000 : i64
  %unsigned = arith.extui %item : i32 to i64
  %signed = arith.extsi %item : i32 to i64
  %0 = arith.muli %unsigned, %word : i64
  %1 = arith.muli %unsigned, %tooWide : i64
  %2 = arith.muli %signed, %word : i64
  return
}

// -----

// expected-error @+1 {{must first go through the passes of GPU targets}}
func.func @portable(%item: i64) attributes {kybos.entry} {
  return
}
