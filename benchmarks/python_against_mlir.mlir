// The hand-written twins of the kernels in python_against_mlir.py.

kybos.kernel @saxpy(%i: i64, %a: f32, %x: memref<?xf32>, %y: memref<?xf32>) -> f32 {
  %at = arith.index_cast %i : i64 to index
  %xi = memref.load %x[%at] : memref<?xf32>
  %scaled = arith.mulf %a, %xi : f32
  %yi = memref.load %y[%at] : memref<?xf32>
  %sum = arith.addf %scaled, %yi : f32
  kybos.return %sum : f32
}

kybos.kernel @first_passage(%i: i64, %rng: !kybos.rng, %barrier: f32, %limit: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %origin = arith.constant 0.0 : f32
  %end:3 = scf.while (%step = %zero, %x = %origin, %stream = %rng)
      : (i64, f32, !kybos.rng) -> (i64, f32, !kybos.rng) {
    %z, %rest = kybos.rng.normal %stream : f32
    %moved = arith.addf %x, %z : f32
    %isBelow = arith.cmpf ule, %moved, %barrier : f32
    %hasTime = arith.cmpi slt, %step, %limit : i64
    %goesOn = arith.andi %isBelow, %hasTime : i1
    scf.condition(%goesOn) %step, %moved, %rest : i64, f32, !kybos.rng
  } do {
  ^bb0(%step: i64, %x: f32, %stream: !kybos.rng):
    %next = arith.addi %step, %one : i64
    scf.yield %next, %x, %stream : i64, f32, !kybos.rng
  }
  kybos.return %end#0 : i64
}

kybos.kernel @escape_time(%i: i64, %rng: !kybos.rng, %limit: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %origin = arith.constant 0.0 : f32
  %two = arith.constant 2.0 : f32
  %four = arith.constant 4.0 : f32
  %u, %rest = kybos.rng.uniform %rng : f32
  %cx = arith.negf %u : f32
  %cy, %last = kybos.rng.uniform %rest : f32
  %end:3 = scf.while (%n = %zero, %x = %origin, %y = %origin)
      : (i32, f32, f32) -> (i32, f32, f32) {
    %xx = arith.mulf %x, %x : f32
    %yy = arith.mulf %y, %y : f32
    %size = arith.addf %xx, %yy : f32
    %isNear = arith.cmpf ule, %size, %four : f32
    %hasTime = arith.cmpi slt, %n, %limit : i32
    %goesOn = arith.andi %isNear, %hasTime : i1
    scf.condition(%goesOn) %n, %x, %y : i32, f32, f32
  } do {
  ^bb0(%n: i32, %x: f32, %y: f32):
    %xx = arith.mulf %x, %x : f32
    %yy = arith.mulf %y, %y : f32
    %real = arith.subf %xx, %yy : f32
    %newX = arith.addf %real, %cx : f32
    %twice = arith.mulf %two, %x : f32
    %imaginary = arith.mulf %twice, %y : f32
    %newY = arith.addf %imaginary, %cy : f32
    %next = arith.addi %n, %one : i32
    scf.yield %next, %newX, %newY : i32, f32, f32
  }
  kybos.return %end#0 : i32
}
