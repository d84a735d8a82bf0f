openapi: 3.0
info: {title: Shop, version: 1.0}
servers:
  - url: https://{region}.shop.test/{version}/
    variables: {region: {default: eu}, version: {default: v1}}
x-shared:
  paging: &paging
    in: query
    required: true
    schema: {type: integer, default: 25}
paths:
  /orders:
    parameters:
      - <<: *paging
        name: limit
    get:
      summary: List the café's orders
      responses:
        200:
          description: OK
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Order"}}
        404: {description: Missing}
    post:
      operationId: createOrder
      summary: Create an order
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Order"}
components:
  schemas:
    Order:
      allOf:
        - $ref: "#/components/schemas/Order"
        - required: [id]
          properties:
            id: {type: integer, example: 9007199254740993}
            total: {type: number, example: 12.50}
            zip: {type: string, required: true, example: 01234, maxLength: "5"}
            made: {type: string, readOnly: true, example: 2024-01-02}
            parent: {$ref: "#/components/schemas/Order"}
            tax: {$ref: "other.yaml#/Tax"}
