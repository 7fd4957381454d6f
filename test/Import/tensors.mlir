// What torch-mlir and StableHLO's conversion to linalg emit.
// RUN: %run-everywhere

#same = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

func.func private @show(%t: tensor<?x?xf32>) {
  %buffer = bufferization.to_buffer %t read_only : tensor<?x?xf32> to memref<?x?xf32>
  kybos.print "{}" (%buffer : memref<?x?xf32>)
  return
}

// relu(x @ w.T + b), where w is [[1, 2, 3], [-1, 0, 1]].
func.func private @linear(%x: tensor<?x3xf32>) -> tensor<?x2xf32> {
  %w = arith.constant dense_resource<weight> : tensor<2x3xf32>
  %b = arith.constant dense<[-20.0, 0.5]> : tensor<2xf32>
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x3xf32>
  %0 = tensor.empty() : tensor<3x2xf32>
  %wt = linalg.transpose ins(%w : tensor<2x3xf32>) outs(%0 : tensor<3x2xf32>) permutation = [1, 0]
  %1 = tensor.empty(%n) : tensor<?x2xf32>
  %2 = linalg.fill ins(%zero : f32) outs(%1 : tensor<?x2xf32>) -> tensor<?x2xf32>
  %3 = linalg.matmul ins(%x, %wt : tensor<?x3xf32>, tensor<3x2xf32>)
      outs(%2 : tensor<?x2xf32>) -> tensor<?x2xf32>
  %4 = linalg.broadcast ins(%b : tensor<2xf32>) outs(%1 : tensor<?x2xf32>) dimensions = [0]
  %5 = arith.addf %3, %4 : tensor<?x2xf32>
  %6 = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%5 : tensor<?x2xf32>) outs(%1 : tensor<?x2xf32>) {
  ^bb0(%in: f32, %out: f32):
    %isPositive = arith.cmpf ugt, %in, %zero : f32
    %kept = arith.select %isPositive, %in, %zero : f32
    linalg.yield %kept : f32
  } -> tensor<?x2xf32>
  return %6 : tensor<?x2xf32>
}

// v = [1, 1]; `item` times, v = [v[1], v[0] + v[1]]; an odd item negates it.
kybos.kernel @carried(%item: i64) -> memref<2xi32> {
  %c0 = index.constant 0
  %c1 = index.constant 1
  %n = index.casts %item : i64 to index
  %start = arith.constant dense<1> : tensor<2xi32>
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%v = %start) -> tensor<2xi32> {
    %a = tensor.extract %v[%c0] : tensor<2xi32>
    %b = tensor.extract %v[%c1] : tensor<2xi32>
    %c = arith.addi %a, %b : i32
    %next = tensor.from_elements %b, %c : tensor<2xi32>
    scf.yield %next : tensor<2xi32>
  }
  %isOdd = arith.trunci %item : i64 to i1
  %signed = scf.if %isOdd -> tensor<2xi32> {
    %zeros = arith.constant dense<0> : tensor<2xi32>
    %negated = arith.subi %zeros, %end : tensor<2xi32>
    scf.yield %negated : tensor<2xi32>
  } else {
    scf.yield %end : tensor<2xi32>
  }
  %row = bufferization.to_buffer %signed : tensor<2xi32> to memref<2xi32>
  kybos.return %row : memref<2xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0.0 : f32
  %x = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 6.0, 5.0]]> : tensor<2x3xf32>

  %batch = tensor.cast %x : tensor<2x3xf32> to tensor<?x3xf32>
  %y = func.call @linear(%batch) : (tensor<?x3xf32>) -> tensor<?x2xf32>
  %0 = tensor.cast %y : tensor<?x2xf32> to tensor<?x?xf32>
  // CHECK{LITERAL}: [[0, 2.5], [11, 1.5]]
  func.call @show(%0) : (tensor<?x?xf32>) -> ()

  // argmax, with two outputs.
  %lowest = arith.constant dense<0xFF800000> : tensor<2xf32>
  %nowhere = arith.constant dense<0> : tensor<2xindex>
  %max, %place = linalg.generic {indexing_maps = [#same, #row, #row],
                                 iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<2x3xf32>) outs(%lowest, %nowhere : tensor<2xf32>, tensor<2xindex>) {
  ^bb0(%in: f32, %best: f32, %at: index):
    %j = linalg.index 1 : index
    %isBetter = arith.cmpf ogt, %in, %best : f32
    %value = arith.maximumf %in, %best : f32
    %where = arith.select %isBetter, %j, %at : index
    linalg.yield %value, %where : f32, index
  } -> (tensor<2xf32>, tensor<2xindex>)
  %max1 = tensor.extract %max[%c1] : tensor<2xf32>
  %place0 = tensor.extract %place[%c0] : tensor<2xindex>
  %place1 = tensor.extract %place[%c1] : tensor<2xindex>
  // CHECK-NEXT: 6 2 1
  kybos.print "{} {} {}" (%max1, %place0, %place1 : f32, index, index)

  // Sums of a table and of a large splat.
  %start = arith.constant dense<0.5> : tensor<f32>
  %ones = arith.constant dense<1.0> : tensor<300x300xf32>
  %part = linalg.reduce { arith.addf } ins(%x : tensor<2x3xf32>) outs(%start : tensor<f32>) dimensions = [0, 1]
  %all = linalg.reduce { arith.addf } ins(%ones : tensor<300x300xf32>) outs(%part : tensor<f32>) dimensions = [0, 1]
  %total = tensor.extract %all[] : tensor<f32>
  // CHECK-NEXT: 90021.5
  kybos.print "{}" (%total : f32)

  // An embedding: rows 1, 1 and 0.
  %ids = arith.constant dense<[1, 1, 0]> : tensor<3xi64>
  %square = tensor.empty() : tensor<3x3xf32>
  %rows = linalg.generic {indexing_maps = [#row, #same], iterator_types = ["parallel", "parallel"]}
      ins(%ids : tensor<3xi64>) outs(%square : tensor<3x3xf32>) {
  ^bb0(%id: i64, %out: f32):
    %i = arith.index_cast %id : i64 to index
    %j = linalg.index 1 : index
    %isValid = arith.cmpi sge, %i, %c0 : index
    cf.assert %isValid, "index must be larger or equal to 0"
    %element = tensor.extract %x[%i, %j] : tensor<2x3xf32>
    linalg.yield %element : f32
  } -> tensor<3x3xf32>
  %1 = tensor.cast %rows : tensor<3x3xf32> to tensor<?x?xf32>
  // CHECK-NEXT{LITERAL}: [[4, 6, 5], [4, 6, 5], [1, 2, 3]]
  func.call @show(%1) : (tensor<?x?xf32>) -> ()

  %slice = tensor.extract_slice %x[0, 0] [2, 2] [1, 2] : tensor<2x3xf32> to tensor<2x2xf32>
  %padded = tensor.pad %slice low[0, 1] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<2x2xf32> to tensor<2x3xf32>
  %joined = tensor.concat dim(0) %padded, %x : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<4x3xf32>
  %shape = tensor.from_elements %c3, %c1 : tensor<2xindex>
  %c4 = arith.constant 4 : index
  %wide = tensor.insert %c4 into %shape[%c1] : tensor<2xindex>
  %2 = tensor.reshape %joined(%wide) : (tensor<4x3xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  // CHECK-NEXT{LITERAL}: [[0, 1, 3, 0], [4, 5, 1, 2], [3, 4, 6, 5]]
  func.call @show(%2) : (tensor<?x?xf32>) -> ()

  // The largest element of each 2x2 window of `rows`, in a scope of its own.
  %queue = kybos.queue.current
  %pooled = kybos.context %queue : !kybos.queue -> tensor<2x2xf32> {
    %image = tensor.expand_shape %rows [[0, 1, 2], [3]] output_shape [1, 1, 3, 3]
        : tensor<3x3xf32> into tensor<1x1x3x3xf32>
    %window = tensor.empty() : tensor<2x2xf32>
    %floor = arith.constant dense<0.0> : tensor<1x1x2x2xf32>
    %pool = linalg.pooling_nchw_max ins(%image, %window : tensor<1x1x3x3xf32>, tensor<2x2xf32>)
        outs(%floor : tensor<1x1x2x2xf32>) -> tensor<1x1x2x2xf32>
    %plane = tensor.collapse_shape %pool [[0, 1, 2], [3]] : tensor<1x1x2x2xf32> into tensor<2x2xf32>
    kybos.yield %plane : tensor<2x2xf32>
  }
  %3 = tensor.cast %pooled : tensor<2x2xf32> to tensor<?x?xf32>
  // CHECK-NEXT{LITERAL}: [[6, 6], [6, 6]]
  func.call @show(%3) : (tensor<?x?xf32>) -> ()

  // Three times, t = t.T + x[:, ::2].
  %looped = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %slice) -> tensor<2x2xf32> {
    %room = tensor.empty() : tensor<2x2xf32>
    %turned = linalg.transpose ins(%t : tensor<2x2xf32>) outs(%room : tensor<2x2xf32>) permutation = [1, 0]
    %next = linalg.map { arith.addf } ins(%turned, %slice : tensor<2x2xf32>, tensor<2x2xf32>)
        outs(%room : tensor<2x2xf32>)
    scf.yield %next : tensor<2x2xf32>
  }
  %4 = tensor.cast %looped : tensor<2x2xf32> to tensor<?x?xf32>
  // CHECK-NEXT{LITERAL}: [[4, 14], [14, 20]]
  func.call @show(%4) : (tensor<?x?xf32>) -> ()

  // Tiles of two columns, with padding, and back.
  %tiles = tensor.empty() : tensor<2x2x2xf32>
  %packed = linalg.pack %x padding_value(%zero : f32) outer_dims_perm = [1, 0]
      inner_dims_pos = [1] inner_tiles = [2] into %tiles : tensor<2x3xf32> -> tensor<2x2x2xf32>
  %flat = tensor.collapse_shape %packed [[0], [1, 2]] : tensor<2x2x2xf32> into tensor<2x4xf32>
  %5 = tensor.cast %flat : tensor<2x4xf32> to tensor<?x?xf32>
  // CHECK-NEXT{LITERAL}: [[1, 2, 4, 6], [3, 0, 5, 0]]
  func.call @show(%5) : (tensor<?x?xf32>) -> ()
  %plain = tensor.empty() : tensor<2x3xf32>
  %unpacked = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %plain : tensor<2x2x2xf32> -> tensor<2x3xf32>
  %6 = tensor.cast %unpacked : tensor<2x3xf32> to tensor<?x?xf32>
  // CHECK-NEXT{LITERAL}: [[1, 2, 3], [4, 6, 5]]
  func.call @show(%6) : (tensor<?x?xf32>) -> ()

  %four = arith.constant 4 : i64
  %7 = kybos.map @carried items %four -> memref<?x2xi32>
  // CHECK-NEXT{LITERAL}: [[1, 1], [-1, -2], [2, 3], [-3, -5]]
  kybos.print "{}" (%7 : memref<?x2xi32>)
  return
}

{-# dialect_resources: { builtin: {
  weight: "0x040000000000803F0000004000004040000080BF000000000000803F"
} } #-}
