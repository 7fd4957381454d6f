// Gathers rows of an array. Each item copies one element.

!element = i32

kybos.kernel @take(%item: i64, %array: memref<?x?x!element>,
                   %indices: memref<?xi64>) -> !element {
  %one = arith.constant 1 : index
  %width = memref.dim %array, %one : memref<?x?x!element>
  %element = arith.index_cast %item : i64 to index
  %isScalar = arith.cmpi eq, %width, %one : index
  %i = scf.if %isScalar -> index {
    scf.yield %element : index
  } else {
    %quotient = arith.divui %element, %width : index
    scf.yield %quotient : index
  }
  %start = arith.muli %i, %width : index
  %column = arith.subi %element, %start : index
  %chosen = memref.load %indices[%i] : memref<?xi64>
  %row = arith.index_cast %chosen : i64 to index
  %value = memref.load %array[%row, %column] : memref<?x?x!element>
  kybos.return %value : !element
}
