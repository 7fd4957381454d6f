// Names that mean something to C, to LLVM or to Kybos, or that look alike once
// they are escaped.
kybos.kernel @int(%item: i64, %x: i64 loc("*/ double /*")) -> i64 {
  kybos.return %x : i64
}
kybos.kernel @"llvm.trap"(%item: i64) -> i64 { kybos.return %item : i64 }
kybos.kernel @"*/ größe\0A"(%item: i64) -> i64 { kybos.return %item : i64 }
kybos.kernel @a.b(%item: i64) -> i64 { kybos.return %item : i64 }
kybos.kernel @a_x2eb(%item: i64) -> i64 { kybos.return %item : i64 }
kybos.kernel @main(%item: i64) -> i64 { kybos.return %item : i64 }

memref.global "private" constant @table : memref<2xi64> = dense<[7, 9]>
kybos.kernel @constant.1(%item: i64) -> i64 {
  %table = memref.get_global @table : memref<2xi64>
  %i = arith.index_cast %item : i64 to index
  %x = memref.load %table[%i] : memref<2xi64>
  kybos.return %x : i64
}
