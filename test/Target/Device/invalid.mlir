// RUN: not kybos-opt %s --kybos-build-device-entry 2>&1 | FileCheck %s
// RUN: not kybos-opt %s --kybos-pack-tables 2>&1 | FileCheck %s --check-prefix=TABLES

// CHECK: error: a device's module holds one flattened kernel
// TABLES: error: run kybos-build-device-entry first
func.func @first(%item: i64) attributes {kybos.entry} {
  return
}
func.func @second(%item: i64) attributes {kybos.entry} {
  return
}
