# A study once a scale has been chosen. The program itself checks the fields of each job.
$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
required: [figures, groups]
properties:
  figures:
    type: array
    items: {type: string, pattern: "^[a-z_]+$"}
  groups:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      required: [job, threads, repetitions]
      properties:
        job: {type: object, required: [experiment]}
        sweep:
          type: object
          additionalProperties: {type: array}
        threads:
          anyOf: [{type: integer, minimum: 1}, {const: all}]
        repetitions: {type: integer, minimum: 0}
