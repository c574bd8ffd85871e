processor: AMD EPYC
cores: 2
memory_gib: 24
simd: avx512
