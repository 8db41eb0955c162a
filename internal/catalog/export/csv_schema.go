package export

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/extract/tabular"
)

// csvSchema maps the fields of Record to CSV columns, which have the names and the order of the JSON fields.
// CSV has no nesting, so a nested struct contributes one column per field, such as quantity_amount.
// A list of names is joined by commas, which no category name contains.
// An unknown value is an empty cell, and text is escaped so that a spreadsheet never runs it as a formula.
type csvSchema[Record any] struct {
	columns []csvColumn
}

type csvColumn struct {
	name      string
	fieldPath []int // as for reflect.Value.FieldByIndex
	format    func(reflect.Value) string
}

func newCSVSchema[Record any]() csvSchema[Record] {
	return csvSchema[Record]{columns: appendCSVColumns(nil, reflect.TypeFor[Record](), "", nil)}
}

func appendCSVColumns(columns []csvColumn, structType reflect.Type, namePrefix string, parentPath []int) []csvColumn {
	for field := range structType.Fields() {
		jsonName, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		name := namePrefix + jsonName
		fieldPath := slices.Concat(parentPath, field.Index)

		fieldType := field.Type
		if fieldType.Kind() == reflect.Pointer {
			fieldType = fieldType.Elem()
		}

		switch {
		case field.Anonymous:
			columns = appendCSVColumns(columns, fieldType, namePrefix, fieldPath)
		case fieldType.Kind() == reflect.Struct && fieldType != reflect.TypeFor[time.Time]():
			columns = appendCSVColumns(columns, fieldType, name+"_", fieldPath)
		default:
			columns = append(columns, csvColumn{name: name, fieldPath: fieldPath, format: selectCellFormatter(fieldType)})
		}
	}

	return columns
}

// selectCellFormatter panics for an unsupported type, which is a programming error in a record type.
func selectCellFormatter(fieldType reflect.Type) func(reflect.Value) string {
	if fieldType == reflect.TypeFor[time.Time]() {
		return func(value reflect.Value) string {
			timestamp, _ := reflect.TypeAssert[time.Time](value)
			return timestamp.Format(time.RFC3339)
		}
	}

	if fieldType == reflect.TypeFor[[]string]() {
		return func(value reflect.Value) string {
			names, _ := reflect.TypeAssert[[]string](value)
			return tabular.EscapeFormula(strings.Join(names, ","))
		}
	}

	switch fieldType.Kind() {
	case reflect.String:
		return func(value reflect.Value) string { return tabular.EscapeFormula(value.String()) }
	case reflect.Bool:
		return func(value reflect.Value) string { return strconv.FormatBool(value.Bool()) }
	case reflect.Int:
		return func(value reflect.Value) string { return strconv.FormatInt(value.Int(), 10) }
	case reflect.Float64:
		return func(value reflect.Value) string { return strconv.FormatFloat(value.Float(), 'f', -1, 64) }
	default:
		panic(fmt.Sprintf("export: no CSV formatter for type %v", fieldType))
	}
}

func (s csvSchema[Record]) listColumnNames() []string {
	names := make([]string, len(s.columns))
	for i, column := range s.columns {
		names[i] = column.name
	}

	return names
}

func (s csvSchema[Record]) appendCells(cells []string, record *Record) []string {
	recordValue := reflect.ValueOf(record).Elem()
	for i := range s.columns {
		cells = append(cells, s.columns[i].formatCell(recordValue))
	}

	return cells
}

func (c *csvColumn) formatCell(record reflect.Value) string {
	value := record
	for _, fieldIndex := range c.fieldPath {
		value = reflect.Indirect(value.Field(fieldIndex))
		if !value.IsValid() {
			return "" // a nil pointer
		}
	}

	return c.format(value)
}
