swagger: "2.0"
host: a.test
basePath: /v2
schemes: [https]
x-limit: &limit {name: limit, in: query, type: integer, default: 20}
paths:
  /trees/{id}.json:
    get: &get
      description: >-
        One tree,
        by its id
      parameters:
        - *limit
        - name: id
          in: path
          required: true
          type: string
          x-example: !!str 7
        - {name: tags, in: query, type: array, collectionFormat: csv, items: {type: string, enum: ['a', "b"]}}
  /rows/{id}:
    get:
      <<: *get
      operationId: rows # a comment
