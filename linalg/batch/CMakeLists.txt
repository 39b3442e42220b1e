target_sources(pileus_linalg PRIVATE
  arguments.c choice.c factor.c host.c member.c plan.c schedule.c solve.c stages.c)

# A kernel for each kind of pack: the bytes of a real, and the lanes. None is wider than AVX2.
foreach(pack 4x8 4x4 4x1 8x4 8x2 8x1)
  string(REPLACE "x" ";-DLANES=" definitions -DREAL_BYTES=${pack})
  pileus_add_kernels(batch_${pack} kernel/variant.c INTO ${lu_libraries} X86_SETS avx2
    OPTIONS ${definitions} -Wno-psabi ${unforced_inlining})
endforeach()
