// A slice of a permutation, from its key.

kybos.kernel @permutation(%item: i64, %first: i64, %step: i64, %size: i64,
                          %seed: i64, %stream: i64) -> i64 {
  %offset = arith.muli %item, %step : i64
  %index = arith.addi %first, %offset : i64
  %element = kybos.permute %index of %size key %seed, %stream
  kybos.return %element : i64
}
