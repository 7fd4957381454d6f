// Views of parameters, tables, local arrays and buffers.
// RUN: %run-everywhere

!row = memref<?xi32, strided<[?], offset: ?>>

// [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]
memref.global "private" constant @grid : memref<3x4xi32> = dense_resource<grid>

// Each element is a decimal digit or two of the result, the first highest.
func.func private @digits(%row: !row) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %hundred = arith.constant 100 : i32
  %n = memref.dim %row, %c0 : !row
  %result = scf.for %i = %c0 to %n step %c1 iter_args(%sofar = %zero) -> i32 {
    %element = memref.load %row[%i] : !row
    %shifted = arith.muli %sofar, %hundred : i32
    %next = arith.addi %shifted, %element : i32
    scf.yield %next : i32
  }
  return %result : i32
}

// Column `item` of a table, through a helper.
kybos.kernel @columns(%item: i64) -> i32 {
  %i = index.casts %item : i64 to index
  %grid = memref.get_global @grid : memref<3x4xi32>
  %column = memref.subview %grid[0, %i] [3, 1] [1, 1]
      : memref<3x4xi32> to memref<3xi32, strided<[4], offset: ?>>
  %any = memref.cast %column : memref<3xi32, strided<[4], offset: ?>> to !row
  %result = func.call @digits(%any) : (!row) -> i32
  kybos.return %result : i32
}

// a[item, ::-1][:item + 1], of a parameter.
kybos.kernel @backwards(%item: i64, %a: memref<?x?xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %back = arith.constant -1 : index
  %i = index.casts %item : i64 to index
  %n = memref.dim %a, %c1 : memref<?x?xi32>
  %last = index.sub %n, %c1
  %count = index.add %i, %c1
  %row = memref.subview %a[%i, %last] [1, %n] [1, %back] : memref<?x?xi32> to !row
  %head = memref.subview %row[0] [%count] [1] : !row to !row
  %result = func.call @digits(%head) : (!row) -> i32
  kybos.return %result : i32
}

// a.reshape(12)[5 * item], a.reshape(3, 2, 2)[item, 1, -1], a.T[3, item] and
// Fortran's a(1 + item, 2) for a shape of (4, 3).
kybos.kernel @shapes(%item: i64, %a: memref<?x?xi32>) -> (i32, i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %last = arith.constant -1 : index
  %i = index.casts %item : i64 to index
  %flat = memref.collapse_shape %a [[0, 1]] : memref<?x?xi32> into memref<?xi32>
  %fifth = index.mul %i, %c5
  %w = memref.load %flat[%fifth] : memref<?xi32>
  %rows = memref.dim %a, %c0 : memref<?x?xi32>
  %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [%rows, 2, 2]
      : memref<?xi32> into memref<?x2x2xi32>
  %x = memref.load %cube[%i, %c1, %last] : memref<?x2x2xi32>
  %t = memref.transpose %a (r, c) -> (c, r)
      : memref<?x?xi32> to memref<?x?xi32, strided<[1, ?]>>
  %y = memref.load %t[%c3, %i] : memref<?x?xi32, strided<[1, ?]>>
  %f = memref.reinterpret_cast %a to offset: [0], sizes: [4, 3], strides: [1, 4]
      : memref<?x?xi32> to memref<4x3xi32, strided<[1, 4]>>
  %z = memref.load %f[%i, %c1] : memref<4x3xi32, strided<[1, 4]>>
  kybos.return %w, %x, %y, %z : i32, i32, i32, i32
}

// Copies row `item` into the odd places of a local array, and returns a part.
kybos.kernel @spread(%item: i64) -> memref<4xi32> {
  %i = index.casts %item : i64 to index
  %grid = memref.get_global @grid : memref<3x4xi32>
  %row = memref.subview %grid[%i, 0] [1, 4] [1, 1]
      : memref<3x4xi32> to memref<4xi32, strided<[1], offset: ?>>
  %local = memref.alloc() {alignment = 64} : memref<8xi32>
  %odd = memref.subview %local[1] [4] [2]
      : memref<8xi32> to memref<4xi32, strided<[2], offset: 1>>
  memref.copy %row, %odd
      : memref<4xi32, strided<[1], offset: ?>> to memref<4xi32, strided<[2], offset: 1>>
  %half = memref.subview %local[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1]>>
  %result = memref.cast %half : memref<4xi32, strided<[1]>> to memref<4xi32>
  kybos.return %result : memref<4xi32>
}

kybos.kernel @negate(%item: i64, %a: memref<?xi32>) {
  %i = index.casts %item : i64 to index
  %zero = arith.constant 0 : i32
  %x = memref.load %a[%i] : memref<?xi32>
  %y = arith.subi %zero, %x : i32
  memref.store %y, %a[%i] : memref<?xi32>
  kybos.return
}

func.func @main() {
  %three = arith.constant 3 : i64
  %grid = memref.get_global @grid : memref<3x4xi32>
  %a = memref.alloc() : memref<3x4xi32>
  memref.copy %grid, %a : memref<3x4xi32> to memref<3x4xi32>

  %0 = kybos.map @columns items %three -> memref<?xi32>
  // CHECK: [408, 10509, 20610]
  kybos.print "{}" (%0 : memref<?xi32>)
  %1 = kybos.map @backwards items %three args(%grid : memref<3x4xi32>) -> memref<?xi32>
  // CHECK-NEXT: [3, 706, 111009]
  kybos.print "{}" (%1 : memref<?xi32>)
  %2:4 = kybos.map @shapes items %three args(%a : memref<3x4xi32>)
      -> memref<?xi32>, memref<?xi32>, memref<?xi32>, memref<?xi32>
  // CHECK-NEXT: [0, 5, 10] [3, 7, 11] [3, 7, 11] [4, 5, 6]
  kybos.print "{} {} {} {}" (%2#0, %2#1, %2#2, %2#3
      : memref<?xi32>, memref<?xi32>, memref<?xi32>, memref<?xi32>)
  %3 = kybos.map @spread items %three -> memref<?x4xi32>
  // CHECK-NEXT{LITERAL}: [[0, 0, 0, 1], [0, 4, 0, 5], [0, 8, 0, 9]]
  kybos.print "{}" (%3 : memref<?x4xi32>)

  // A launch writes through a view of a buffer.
  %column = memref.subview %a[0, 1] [3, 1] [1, 1]
      : memref<3x4xi32> to memref<3xi32, strided<[4], offset: 1>>
  %4 = kybos.launch @negate items %three args(%column : memref<3xi32, strided<[4], offset: 1>>)
  // CHECK-NEXT{LITERAL}: [[0, -1, 2, 3], [4, -5, 6, 7], [8, -9, 10, 11]]
  kybos.print "{}" (%a : memref<3x4xi32>)

  // A copy between views that overlap reads the old elements.
  %left = memref.subview %a[0, 0] [3, 3] [1, 1]
      : memref<3x4xi32> to memref<3x3xi32, strided<[4, 1]>>
  %right = memref.subview %a[0, 1] [3, 3] [1, 1]
      : memref<3x4xi32> to memref<3x3xi32, strided<[4, 1], offset: 1>>
  memref.copy %left, %right
      : memref<3x3xi32, strided<[4, 1]>> to memref<3x3xi32, strided<[4, 1], offset: 1>>
  // CHECK-NEXT{LITERAL}: [[0, -1, 2], [4, -5, 6], [8, -9, 10]]
  kybos.print "{}" (%right : memref<3x3xi32, strided<[4, 1], offset: 1>>)
  memref.dealloc %a : memref<3x4xi32>
  return
}

{-# dialect_resources: { builtin: {
  grid: "0x04000000000000000100000002000000030000000400000005000000060000000700000008000000090000000A0000000B000000"
} } #-}
