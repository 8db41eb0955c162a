package api

import (
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/shopwren/shopwren/internal/model"
)

// configureSchemas registers the schema of model.Amount.
func configureSchemas(settings *huma.Config) {
	settings.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[model.Amount](), reflect.TypeFor[moneySchema]())
}

type moneySchema struct{}

func (moneySchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Nullable: true, Description: "A decimal in major currency units.", Examples: []any{"12.90"}}
}

// markPointersNullable marks the pointer-to-struct fields in the schema of responseType as nullable, recursively.
// huma describes them as non-null objects.
func markPointersNullable(registry huma.Registry, responseType reflect.Type, seen map[reflect.Type]bool) {
	for responseType.Kind() == reflect.Pointer || responseType.Kind() == reflect.Slice {
		responseType = responseType.Elem()
	}

	if responseType.Kind() != reflect.Struct || seen[responseType] {
		return
	}

	seen[responseType] = true
	schema := registry.Map()[huma.DefaultSchemaNamer(responseType, "")]

	for _, field := range reflect.VisibleFields(responseType) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "-" || field.Anonymous || !field.IsExported() {
			continue
		}

		markPointersNullable(registry, field.Type, seen)
		if schema == nil || field.Type.Kind() != reflect.Pointer || options != "" {
			continue
		}

		if property := schema.Properties[name]; property != nil && property.Ref != "" {
			schema.Properties[name] = &huma.Schema{AnyOf: []*huma.Schema{property, {Type: "null"}}}
		}
	}
}
