openapi: 3.1.0
info: {title: Bookshop, version: "1"}
paths:
  /authors/search:
    get:
      operationId: searchAuthors
      summary: Find writers by name
      parameters: [{name: query, in: query, required: true, schema: {type: string}}]
      responses:
        200: {$ref: "#/components/responses/Authors"}
  /authors/{id}/bibliography:
    get:
      operationId: getBibliography
      summary: Everything that one person has published
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        200: {$ref: "#/components/responses/Books"}
  /books/search:
    get:
      operationId: searchBooks
      summary: Find titles in the catalogue
      parameters:
        - {name: query, in: query, required: true, schema: {type: string}}
        - {name: page, in: query, schema: {type: integer}}
      responses:
        200: {$ref: "#/components/responses/Books"}
  /books/bestsellers:
    get:
      operationId: listBestsellers
      summary: This week's bestsellers
      responses:
        200: {$ref: "#/components/responses/Books"}
  /books/{id}:
    get:
      operationId: getBook
      summary: Price and stock of a book
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        200:
          description: The book.
          content: {application/json: {schema: {$ref: "#/components/schemas/Book"}}}
  /books/{id}/reviews:
    get:
      operationId: listReviews
      summary: What readers think
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        200:
          description: The reviews.
          content:
            application/json:
              schema:
                type: array
                items: {properties: {id: {type: string}, stars: {type: integer}, text: {type: string}}}
  /orders:
    get:
      operationId: listOrders
      summary: Purchase history
      responses:
        200:
          description: The orders.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Order"}}}}
    post:
      operationId: createOrder
      summary: Buy a copy
      requestBody:
        content:
          application/json:
            schema:
              required: [bookId]
              properties: {bookId: {type: string}, quantity: {type: integer}, giftWrap: {type: boolean}}
      responses:
        201:
          description: The new order.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
          links:
            receipt: {operationId: getReceipt, parameters: {serial: "$response.body#/paperwork"}}
  /orders/{id}/refund:
    post:
      operationId: requestRefund
      summary: Ask for the money back
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        202: {description: The request was taken.}
  /receipts/{serial}:
    get:
      operationId: getReceipt
      summary: Proof of payment as a PDF
      parameters: [{name: serial, in: path, required: true, schema: {type: string}}]
      responses:
        200: {description: The file.}
components:
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: string}}
  responses:
    Authors:
      description: A page of authors.
      content:
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Page"
              - properties: {results: {type: array, items: {$ref: "#/components/schemas/Author"}}}
    Books:
      description: A page of books.
      content:
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Page"
              - properties: {results: {type: array, items: {$ref: "#/components/schemas/Book"}}}
  schemas:
    Page:
      properties: {page: {type: integer}, totalPages: {type: integer}, success: {type: boolean}}
    Author:
      properties: {id: {type: string}, name: {type: string}, birthplace: {type: string}}
    Book:
      properties: {id: {type: string}, title: {type: string}, price: {type: integer}, stock: {type: integer}}
    Order:
      properties:
        id: {type: string}
        paperwork: {type: string}
        trackingNumber: {type: string, description: 운송장 번호}
        createdAt: {type: string, format: date-time}
