#!/usr/bin/env bash
# Runs ccache so that another build folder finds the objects of build/.
#
# ccache 4.7 makes each path of a command relative, except the one by which CMake names
# a precompiled header to Clang. All of the compiler would miss because of that one.
# The header has the same text in each folder, so this names the one in build/.
arguments=()
for argument; do
  case "$argument" in
    "$PWD"/*/cmake_pch.hxx) argument=$CCACHE_BASEDIR/build/${argument#"$PWD"/} ;;
    # A precompiled header names its folder, so build/ must never get this one's.
    -emit-pch) export CCACHE_READONLY=1 ;;
  esac
  arguments+=("$argument")
done
exec ccache "${arguments[@]}"
