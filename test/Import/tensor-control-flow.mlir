// Tensors that loops and branches pass on, in a kernel and in a host program.
// RUN: %run-everywhere

// Doubles the pair until its first element reaches 20.
func.func private @grow(%start: tensor<2xi32>) -> tensor<2xi32> {
  %c0 = index.constant 0
  %limit = arith.constant 20 : i32
  %end = scf.while (%pair = %start) : (tensor<2xi32>) -> tensor<2xi32> {
    %first = tensor.extract %pair[%c0] : tensor<2xi32>
    %isSmall = arith.cmpi slt, %first, %limit : i32
    scf.condition(%isSmall) %pair : tensor<2xi32>
  } do {
  ^bb0(%pair: tensor<2xi32>):
    %room = tensor.empty() : tensor<2xi32>
    %twice = linalg.add ins(%pair, %pair : tensor<2xi32>, tensor<2xi32>)
        outs(%room : tensor<2xi32>) -> tensor<2xi32>
    scf.yield %twice : tensor<2xi32>
  }
  return %end : tensor<2xi32>
}

kybos.kernel @rows(%item: i64, %starts: memref<?x2xi32>) -> memref<2xi32> {
  %i = index.casts %item : i64 to index
  %all = bufferization.to_tensor %starts restrict : memref<?x2xi32> to tensor<?x2xi32>
  %start = tensor.extract_slice %all[%i, 0] [1, 2] [1, 1] : tensor<?x2xi32> to tensor<2xi32>
  %end = func.call @grow(%start) : (tensor<2xi32>) -> tensor<2xi32>
  %row = bufferization.to_buffer %end : tensor<2xi32> to memref<2xi32>
  kybos.return %row : memref<2xi32>
}

func.func @main(%flag: i1 {kybos.default = true}) {
  %two = arith.constant 2 : i64
  %starts = arith.constant dense<[[1, 2], [7, 1]]> : tensor<2x2xi32>
  %buffer = bufferization.to_buffer %starts read_only : tensor<2x2xi32> to memref<2x2xi32>
  %rows = kybos.map @rows items %two args(%buffer : memref<2x2xi32>) -> memref<?x2xi32>
  // CHECK{LITERAL}: [[32, 64], [28, 4]]
  kybos.print "{}" (%rows : memref<?x2xi32>)

  %a = arith.constant dense<[3, 1]> : tensor<2xi32>
  %b = arith.constant dense<[5, 1]> : tensor<2xi32>
  %chosen = arith.select %flag, %a, %b : tensor<2xi32>
  %grown = func.call @grow(%chosen) : (tensor<2xi32>) -> tensor<2xi32>
  cf.cond_br %flag, ^show(%grown : tensor<2xi32>), ^show(%b : tensor<2xi32>)
^show(%pair: tensor<2xi32>):
  %mask = arith.constant dense_resource<mask> : tensor<2xi1>
  %mixed = arith.select %mask, %b, %pair : tensor<2xi1>, tensor<2xi32>
  %bits = tensor.bitcast %mixed : tensor<2xi32> to tensor<2xf32>
  %back = arith.bitcast %bits : tensor<2xf32> to tensor<2xi32>
  %shown = bufferization.to_buffer %back : tensor<2xi32> to memref<2xi32>
  // CHECK-NEXT: [24, 1]
  kybos.print "{}" (%shown : memref<2xi32>)
  return
}

{-# dialect_resources: { builtin: { mask: "0x010000000001" } } #-}
