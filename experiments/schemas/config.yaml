$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
required: [hardware, studies]
properties:
  hardware: {type: string, pattern: "^[a-z0-9-]+$"}
  studies:
    type: array
    uniqueItems: true
    items: {type: string, pattern: "^[a-z]+$"}
