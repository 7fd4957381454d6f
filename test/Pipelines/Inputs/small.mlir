kybos.kernel @double(%item: i64) -> i64 {
  %twice = arith.addi %item, %item : i64
  kybos.return %twice : i64
}
