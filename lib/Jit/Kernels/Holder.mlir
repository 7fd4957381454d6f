// The first element whose tickets end above the item's.

kybos.kernel @holder(%item: i64, %tickets: memref<?xi64>,
                     %ends: memref<?xi64>) -> i64 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %i = arith.index_cast %item : i64 to index
  %ticket = memref.load %tickets[%i] : memref<?xi64>
  %all = memref.dim %ends, %zero : memref<?xi64>
  %found:2 = scf.while (%first = %zero, %count = %all)
      : (index, index) -> (index, index) {
    %isOpen = arith.cmpi sgt, %count, %one : index
    scf.condition(%isOpen) %first, %count : index, index
  } do {
  ^bb0(%first: index, %count: index):
    %half = arith.shrui %count, %one : index
    %middle = arith.addi %first, %half : index
    %before = arith.subi %middle, %one : index
    %end = memref.load %ends[%before] : memref<?xi64>
    %isLater = arith.cmpi sle, %end, %ticket : i64
    %next = arith.select %isLater, %middle, %first : index
    %left = arith.subi %count, %half : index
    scf.yield %next, %left : index, index
  }
  %element = arith.index_cast %found#0 : index to i64
  kybos.return %element : i64
}
