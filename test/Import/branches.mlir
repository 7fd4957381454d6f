// What Flang emits: blocks, branches and fast-math flags.
// RUN: %run-everywhere

// The Collatz steps from item + 1 to 1 (OEIS A006577).
kybos.kernel @collatz(%item: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  %start = arith.addi %item, %one overflow<nsw> : i64
  cf.br ^test(%start, %zero : i64, i64)
^test(%n: i64, %steps: i64):
  %done = arith.cmpi eq, %n, %one : i64
  cf.cond_br %done, ^exit, ^step
^step:
  %more = arith.addi %steps, %one : i64
  %isOdd = arith.trunci %n : i64 to i1
  cf.cond_br %isOdd, ^odd, ^even
^odd:
  %tripled = arith.muli %n, %three : i64
  %up = arith.addi %tripled, %one : i64
  cf.br ^test(%up, %more : i64, i64)
^even:
  %down = arith.shrui %n, %one : i64
  cf.br ^test(%down, %more : i64, i64)
^exit:
  kybos.return %steps : i64
^unreachable:
  cf.br ^exit
}

// The first index that holds the value, or -1. The loop carries the array.
func.func private @find(%array: memref<4xi64>, %value: i64) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^test(%c0, %array : index, memref<4xi64>)
^test(%i: index, %same: memref<4xi64>):
  %n = memref.dim %same, %c0 : memref<4xi64>
  %inside = index.cmp slt(%i, %n)
  cf.cond_br %inside, ^look, ^missing
^look:
  %element = memref.load %same[%i] : memref<4xi64>
  %matches = arith.cmpi eq, %element, %value : i64
  %next = index.add %i, %c1
  cf.cond_br %matches, ^found, ^test(%next, %same : index, memref<4xi64>)
^found:
  return %i : index
^missing:
  %none = arith.constant -1 : index
  return %none : index
}

memref.global "private" constant @keys : memref<4xi64> = dense<[3, 1, 4, 1]>
kybos.kernel @search(%item: i64) -> i64 {
  %keys = memref.get_global @keys : memref<4xi64>
  %place = func.call @find(%keys, %item) : (memref<4xi64>, i64) -> index
  %result = index.casts %place : index to i64
  kybos.return %result : i64
}

// A loop with two entries. It adds 1 and 10 in turn until it passes 20, and an
// odd item starts with the 10.
kybos.kernel @irreducible(%item: i64) -> i64 {
  %one = arith.constant 1 : i64
  %ten = arith.constant 10 : i64
  %limit = arith.constant 20 : i64
  %isOdd = arith.trunci %item : i64 to i1
  cf.cond_br %isOdd, ^large(%item : i64), ^small(%item : i64)
^small(%a: i64):
  %b = arith.addi %a, %one : i64
  %stopsHere = arith.cmpi sgt, %b, %limit : i64
  cf.cond_br %stopsHere, ^exit(%b : i64), ^large(%b : i64)
^large(%c: i64):
  %d = arith.addi %c, %ten : i64
  %stops = arith.cmpi sgt, %d, %limit : i64
  cf.cond_br %stops, ^exit(%d : i64), ^small(%d : i64)
^exit(%result: i64):
  kybos.return %result : i64
}

// SELECT CASE on item - 2, with a return in each case.
kybos.kernel @select(%item: i64, %x: f32) -> f32 {
  %two = arith.constant 2 : i32
  %narrow = arith.trunci %item : i64 to i32
  %key = arith.subi %narrow, %two : i32
  cf.switch %key : i32, [default: ^other, -1: ^square, 2: ^twice, 3: ^twice]
^square:
  %square = arith.mulf %x, %x fastmath<contract> : f32
  kybos.return %square : f32
^twice:
  %twice = arith.addf %x, %x fastmath<fast> : f32
  kybos.return %twice : f32
^other:
  kybos.return %x : f32
}

kybos.kernel @regions(%item: i64) -> i32 {
  %i = index.casts %item : i64 to index
  %result = scf.index_switch %i -> i32
  case 4 {
    %forty = arith.constant 40 : i32
    scf.yield %forty : i32
  }
  case 1 {
    %ten = memref.alloca_scope -> i32 {
      %value = arith.constant 10 : i32
      memref.alloca_scope.return %value : i32
    }
    scf.yield %ten : i32
  }
  default {
    %parity = scf.execute_region -> i32 {
      %isOdd = arith.trunci %item : i64 to i1
      cf.cond_br %isOdd, ^odd, ^even
    ^odd:
      %one = arith.constant 1 : i32
      scf.yield %one : i32
    ^even:
      %two = arith.constant 2 : i32
      scf.yield %two : i32
    }
    scf.yield %parity : i32
  }
  kybos.return %result : i32
}

func.func @main() {
  %six = arith.constant 6 : i64
  %three = arith.constant 3.0 : f32
  %0 = kybos.map @collatz items %six -> memref<?xi64>
  // CHECK: [0, 1, 7, 2, 5, 8]
  kybos.print "{}" (%0 : memref<?xi64>)
  %1 = kybos.map @search items %six -> memref<?xi64>
  // CHECK-NEXT: [-1, 1, -1, 0, 2, -1]
  kybos.print "{}" (%1 : memref<?xi64>)
  %2 = kybos.map @irreducible items %six -> memref<?xi64>
  // CHECK-NEXT: [22, 22, 24, 24, 26, 26]
  kybos.print "{}" (%2 : memref<?xi64>)
  %3 = kybos.map @select items %six args(%three : f32) -> memref<?xf32>
  // CHECK-NEXT: [3, 9, 3, 3, 6, 6]
  kybos.print "{}" (%3 : memref<?xf32>)
  %4 = kybos.map @regions items %six -> memref<?xi32>
  // CHECK-NEXT: [2, 10, 2, 1, 40, 1]
  kybos.print "{}" (%4 : memref<?xi32>)

  // The host program branches too, and chooses a buffer.
  %sum = kybos.sum @collatz items %six -> i64
  %isOdd = arith.trunci %sum : i64 to i1
  cf.cond_br %isOdd, ^show(%2 : memref<?xi64>), ^show(%1 : memref<?xi64>)
^show(%chosen: memref<?xi64>):
  // CHECK-NEXT: 23 [22, 22, 24, 24, 26, 26]
  kybos.print "{} {}" (%sum, %chosen : i64, memref<?xi64>)
  return
}
