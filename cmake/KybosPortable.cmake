# Links for an older Linux than this one, as a manylinux wheel needs. This is read
# only with KYBOS_OLD_SYSTEM, a conda prefix that has the old glibc and libstdc++.
#
# No compiler flag changes, so the objects are those of any other build, and the
# system's static LLVM serves. docs/installing.md has the reasons.

file(GLOB sysroot ${KYBOS_OLD_SYSTEM}/*-conda-linux-gnu/sysroot)
set(old_libstdcxx ${KYBOS_OLD_SYSTEM}/lib/libstdc++.so.6)
if(NOT sysroot OR NOT EXISTS ${old_libstdcxx})
  message(FATAL_ERROR
    "KYBOS_OLD_SYSTEM is ${KYBOS_OLD_SYSTEM}, which lacks conda-forge's sysroot or "
    "libstdcxx-ng. `./dev wheel` installs both.")
endif()

add_link_options(-B${sysroot}/usr/lib64 -L${sysroot}/usr/lib64 LINKER:--sysroot=${sysroot})
# A symbol that the old system lacks is an error now, and not on a user's machine.
string(APPEND CMAKE_SHARED_LINKER_FLAGS " -Wl,-z,defs")

# The process keeps its one libstdc++, so exceptions cross between libraries as ever.
# Only what that lacks comes from this compiler's archive, and is hidden.
add_link_options(-nostdlib++ LINKER:--exclude-libs=libstdc++.a,--as-needed)
set(CMAKE_CXX_STANDARD_LIBRARIES "\"${old_libstdcxx}\" -l:libstdc++.a -lpthread -ldl -lrt")

add_library(KybosNewerGlibc OBJECT ${CMAKE_CURRENT_LIST_DIR}/NewerGlibc.c)
link_libraries($<BUILD_INTERFACE:KybosNewerGlibc>)

# LLVM needs zlib, which every manylinux has, and zstd, which not all have.
find_library(ZSTD_ARCHIVE libzstd.a REQUIRED)
kybos_replace_link_item(LLVMSupport "^zstd::.*$" ${ZSTD_ARCHIVE})
install(FILES /usr/share/doc/libzstd-dev/copyright
  DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME NOTICE-zstd)
