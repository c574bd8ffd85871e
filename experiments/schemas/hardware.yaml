$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
required: [processor, cores, memory_gib, simd]
properties:
  processor: {type: string}
  cores: {type: integer, minimum: 1}
  memory_gib: {type: number, exclusiveMinimum: 0}
  simd: {enum: [avx512, avx2, neon, scalar]}
