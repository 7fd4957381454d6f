#!/bin/sh
# `kybos`, with a wrong estimate at width 1 and for 10001 paths.
if [ "${KYBOS_SIMD:-}" = scalar ] || [ "${3:-}" = 10001 ]; then
  kybos "$@" | sed '2s/ 0\.05/ 0.15/'
else
  kybos "$@"
fi
