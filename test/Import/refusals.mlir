// Each refusal gives a reason and a remedy.
// RUN: kybos-opt %s --split-input-file --verify-diagnostics --kybos-prepare

func.func @h(%x: f32) -> f32 { return %x : f32 }
kybos.kernel @k(%item: i64, %x: f32) -> f32 {
  // expected-error @below {{a function cannot be a value, as every call is inlined; call @h with 'func.call'}}
  %f = func.constant @h : (f32) -> f32
  %r = func.call_indirect %f(%x) : (f32) -> f32
  kybos.return %r : f32
}

// -----

// expected-error @below {{@expf has no body, and Kybos links no library}}
func.func private @expf(f32) -> f32
kybos.kernel @k(%item: i64, %x: f32) -> f32 {
  %r = func.call @expf(%x) : (f32) -> f32
  kybos.return %r : f32
}

// -----

kybos.kernel @k(%item: i64, %a: memref<8xf32>) {
  // expected-error @below {{the type 'vector<4xf32>' is refused: Kybos makes each device's vectors itself}}
  %v = affine.vector_load %a[0] : memref<8xf32>, vector<4xf32>
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %x: f32) {
  // expected-error @below {{the type 'f80' is refused: only f32 and f64 round alike on every device; compute in f32}}
  %y = arith.extf %x : f32 to f80
  %z = math.fma %y, %y, %y : f80
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %a: memref<8xf32>) {
  // expected-error @below {{an array has no address that is the same on every device; index it}}
  %p = memref.extract_aligned_pointer_as_index %a : memref<8xf32> -> index
  kybos.return
}

// -----

kybos.kernel @k(%item: i64, %a: memref<8xi8>) {
  %c0 = arith.constant 0 : index
  // expected-error @below {{an array's elements keep one type}}
  %v = memref.view %a[%c0][] : memref<8xi8> to memref<2xf32>
  kybos.return
}

// -----

kybos.kernel @k(%item: i64) {
  cf.br ^again
^again:
  // expected-error @below {{this loop never ends}}
  cf.br ^again
}

// -----

kybos.kernel @k(%item: i64) -> f32 {
  %n = index.casts %item : i64 to index
  // expected-error @below {{a local array needs constant extents above 0; allocate the largest size}}
  %a = memref.alloc(%n) : memref<?xf32>
  %x = memref.load %a[%n] : memref<?xf32>
  kybos.return %x : f32
}

// -----

!part = memref<4xf32, strided<[1], offset: ?>>
kybos.kernel @k(%item: i64, %a: memref<8xf32>, %b: memref<8xf32>, %c: i1) {
  %i = index.casts %item : i64 to index
  %x = memref.subview %a[%i] [4] [1] : memref<8xf32> to !part
  %y = memref.subview %b[%i] [4] [1] : memref<8xf32> to !part
  // expected-error @below {{'arith.select' cannot take a view, which exists only while compiling; pass on its offsets}}
  %z = arith.select %c, %x, %y : !part
  kybos.return
}

// -----

func.func @main() {
  scf.forall (%i) in (4) {
    // expected-error @below {{runs on the host, but a parallel loop becomes a kernel; write the loop as 'scf.for'}}
    kybos.print "{}" (%i : index)
  }
  return
}

// -----

func.func @main(%seed: i64) {
  %rng = kybos.rng.create %seed, %seed
  scf.forall (%i) in (4) {
    // expected-error @below {{give each iteration its own with 'kybos.rng.create'}}
    %z, %next = kybos.rng.normal %rng : f32
  }
  return
}

// -----

// expected-error @below {{the resource 'w' has 4 bytes in the file's 'dialect_resources', but 'tensor<3xf32>' needs 4 for each element}}
memref.global "private" constant @t : memref<3xf32> = dense_resource<w>
{-# dialect_resources: { builtin: { w: "0x040000000000803F" } } #-}

// -----

// expected-error @below {{the resource '__elided__' has 0 bytes}}
memref.global "private" constant @t : memref<3xf32> = dense_resource<__elided__>

// -----

func.func @main() {
  %a = memref.alloc() : memref<4xf32>
  // expected-error @below {{needs 'restrict', your word that no other tensor shares the memory}}
  %t = bufferization.to_tensor %a : memref<4xf32> to tensor<4xf32>
  return
}

// -----

func.func @main() {
  %t = tensor.empty() : tensor<4xf32>
  %i = arith.constant dense<0> : tensor<2x1xindex>
  // expected-error @below {{has no form on memrefs; write it with 'linalg.generic' and 'tensor.extract'}}
  %g = tensor.gather %t[%i] gather_dims([0]) : (tensor<4xf32>, tensor<2x1xindex>) -> tensor<2x1xf32>
  return
}
