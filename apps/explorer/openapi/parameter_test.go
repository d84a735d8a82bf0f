package openapi

import "testing"

func TestObjectParameterFollowsItsStyle(t *testing.T) {
	const schema = "schema: {type: object, properties: {page: {type: integer, default: 1}, size: {example: 20}}}"
	for fields, expected := range map[string]string{
		schema:                                           "?page=1&size=20",
		"style: deepObject, " + schema:                   "?paging%5Bpage%5D=1&paging%5Bsize%5D=20",
		"explode: false, " + schema:                      "?paging=page,1,size,20",
		"example: {page: 3}, " + schema:                  "?page=3",
		"content: {application/json: {" + schema + "}}":  "?paging=%7B%22page%22%3A1%2C%22size%22%3A20%7D",
		"schema: {properties: {cursor: {type: string}}}": "?cursor={cursor}",
	} {
		parameter := "{name: paging, in: query, required: true, " + fields + "}"
		operations := mustParse(t, "openapi: 3.0.0\npaths: {/a: {get: {parameters: ["+parameter+"]}}}")
		assertEqual(t, operations[0].Start.Query, expected)
	}
}
