// Fast convolutions of small integers, whose sums no order of terms changes. The
// expected values are those of plain loops in NumPy.
// RUN: %run-everywhere

// In row-major order, element i becomes i * factor % 7 - 3.
func.func private @fill(%flat: memref<?xf32>, %factor: index) {
  %c0 = index.constant 0
  %c1 = index.constant 1
  %c3 = index.constant 3
  %c7 = index.constant 7
  %n = memref.dim %flat, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %product = index.mul %i, %factor
    %rest = index.remu %product, %c7
    %centred = index.sub %rest, %c3
    %integer = index.casts %centred : index to i32
    %value = arith.sitofp %integer : i32 to f32
    memref.store %value, %flat[%i] : memref<?xf32>
  }
  return
}

func.func @main() {
  %c2 = index.constant 2
  %c5 = index.constant 5
  %x = memref.alloc() : memref<2x5x5x5xf32>
  %x.1 = memref.collapse_shape %x [[0, 1, 2, 3]] : memref<2x5x5x5xf32> into memref<250xf32>
  %x.2 = memref.cast %x.1 : memref<250xf32> to memref<?xf32>
  func.call @fill(%x.2, %c2) : (memref<?xf32>, index) -> ()

  %hwcf = memref.alloc() : memref<2x2x5x3xf32>
  %hwcf.1 = memref.collapse_shape %hwcf [[0, 1, 2, 3]] : memref<2x2x5x3xf32> into memref<60xf32>
  %hwcf.2 = memref.cast %hwcf.1 : memref<60xf32> to memref<?xf32>
  func.call @fill(%hwcf.2, %c5) : (memref<?xf32>, index) -> ()
  %0 = memref.alloc() : memref<2x2x2x3xf32>
  linalg.conv_2d_nhwc_hwcf {kybos.precision = "fast",
      strides = dense<[2, 1]> : vector<2xi64>, dilations = dense<[1, 3]> : vector<2xi64>}
      ins(%x, %hwcf : memref<2x5x5x5xf32>, memref<2x2x5x3xf32>) outs(%0 : memref<2x2x2x3xf32>)
  // CHECK{LITERAL}: [[[[1, -15, 4], [-22, 17, -7]], [[9, 4, -15], [0, -6, 23]]], [[[0, -6, 23], [19, -16, -16]], [[1, -15, 4], [-22, 17, -7]]]]
  kybos.print "{}" (%0 : memref<2x2x2x3xf32>)

  %fhwc = memref.alloc() : memref<3x2x2x5xf32>
  %fhwc.1 = memref.collapse_shape %fhwc [[0, 1, 2, 3]] : memref<3x2x2x5xf32> into memref<60xf32>
  %fhwc.2 = memref.cast %fhwc.1 : memref<60xf32> to memref<?xf32>
  func.call @fill(%fhwc.2, %c5) : (memref<?xf32>, index) -> ()
  %1 = memref.alloc() : memref<2x2x2x3xf32>
  linalg.conv_2d_nhwc_fhwc {kybos.precision = "fast",
      strides = dense<[2, 1]> : vector<2xi64>, dilations = dense<[1, 3]> : vector<2xi64>}
      ins(%x, %fhwc : memref<2x5x5x5xf32>, memref<3x2x2x5xf32>) outs(%1 : memref<2x2x2x3xf32>)
  // CHECK{LITERAL}: [[[[-4, 26, -21], [27, -47, -2]], [[26, -4, -13], [-27, -7, 34]]], [[[-27, -7, 34], [32, 32, -45]], [[-4, 26, -21], [27, -47, -2]]]]
  kybos.print "{}" (%1 : memref<2x2x2x3xf32>)

  %fchw = memref.alloc() : memref<3x5x2x2xf32>
  %fchw.1 = memref.collapse_shape %fchw [[0, 1, 2, 3]] : memref<3x5x2x2xf32> into memref<60xf32>
  %fchw.2 = memref.cast %fchw.1 : memref<60xf32> to memref<?xf32>
  func.call @fill(%fchw.2, %c5) : (memref<?xf32>, index) -> ()
  %2 = memref.alloc() : memref<2x3x2x2xf32>
  linalg.conv_2d_nchw_fchw {kybos.precision = "fast",
      strides = dense<[2, 1]> : vector<2xi64>, dilations = dense<[1, 3]> : vector<2xi64>}
      ins(%x, %fchw : memref<2x5x5x5xf32>, memref<3x5x2x2xf32>) outs(%2 : memref<2x3x2x2xf32>)
  // CHECK{LITERAL}: [[[[-6, -4], [0, -5]], [[-6, 20], [-5, 0]], [[1, 2], [-3, 12]]], [[[20, -6], [12, 0]], [[-4, -6], [-17, -5]], [[-21, 1], [10, -3]]]]
  kybos.print "{}" (%2 : memref<2x3x2x2xf32>)

  %plane = memref.alloc() : memref<3x4xf32>
  %plane.1 = memref.collapse_shape %plane [[0, 1]] : memref<3x4xf32> into memref<12xf32>
  %plane.2 = memref.cast %plane.1 : memref<12xf32> to memref<?xf32>
  func.call @fill(%plane.2, %c2) : (memref<?xf32>, index) -> ()
  %taps = memref.alloc() : memref<2x3xf32>
  %taps.1 = memref.collapse_shape %taps [[0, 1]] : memref<2x3xf32> into memref<6xf32>
  %taps.2 = memref.cast %taps.1 : memref<6xf32> to memref<?xf32>
  func.call @fill(%taps.2, %c5) : (memref<?xf32>, index) -> ()
  %sums = memref.alloc() : memref<2x2xf32>
  %sums.1 = memref.collapse_shape %sums [[0, 1]] : memref<2x2xf32> into memref<4xf32>
  %sums.2 = memref.cast %sums.1 : memref<4xf32> to memref<?xf32>
  func.call @fill(%sums.2, %c2) : (memref<?xf32>, index) -> ()
  linalg.conv_2d {kybos.precision = "fast"}
      ins(%plane, %taps : memref<3x4xf32>, memref<2x3xf32>) outs(%sums : memref<2x2xf32>)
  // CHECK{LITERAL}: [[10, 7], [15, 12]]
  kybos.print "{}" (%sums : memref<2x2xf32>)
  return
}
