openapi: 3.1.0
info: {title: Sample API, version: "1"}
paths:
  /get:
    get:
      operationId: echoQuery
      summary: Echo the query and the headers
      parameters:
        - {name: city, in: query, required: true, example: Seattle, schema: {type: string}}
        - {name: units, in: query, schema: {type: string, enum: [metric, imperial]}}
      responses: &echo
        "200":
          description: What was received
          content: {application/json: {schema: {$ref: "#/components/schemas/Echo"}}}
  /post:
    post:
      operationId: echoOrder
      summary: Post an order, and get it back
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
      responses: *echo
  /json:
    get:
      operationId: getSlideshow
      summary: Get a small JSON document
      responses: {"200": {description: A slideshow}}
  /bearer:
    get:
      operationId: checkToken
      summary: Check a bearer token
      parameters:
        - {name: Authorization, in: header, required: true, example: Bearer demo, schema: {type: string}}
      responses: {"200": {description: Any token passes}, "401": {description: There was no token}}
  /status/{code}:
    get:
      operationId: getStatus
      summary: Answer with the status that you choose
      parameters:
        - {name: code, in: path, required: true, schema: {type: integer, minimum: 200, maximum: 599}}
      responses: {default: {description: That status}}
  /redirect/{hops}:
    get:
      operationId: followRedirects
      summary: Redirect a number of times
      parameters:
        - {name: hops, in: path, required: true, schema: {type: integer, minimum: 1}}
      responses: {"302": {description: The next hop}}
  /image/png:
    get:
      operationId: getImage
      summary: Get a picture
      responses: {"200": {description: A PNG image}}
components:
  schemas:
    Order:
      type: object
      required: [id, items]
      properties:
        id: {type: integer, format: int64, example: 9007199254740993}
        items: {type: array, items: {$ref: "#/components/schemas/Item"}}
        replaces: {$ref: "#/components/schemas/Order", description: An earlier order}
    Item:
      type: object
      required: [sku, price]
      properties:
        sku: {type: string, example: TEA-01}
        price: {type: number, example: 12.50}
    Echo:
      type: object
      properties:
        url: {type: string}
        args: {type: object, description: The query's values by name}
        headers: {type: object}
        json: {description: "The body, if it was JSON"}
