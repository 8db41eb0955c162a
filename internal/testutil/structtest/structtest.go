// Package structtest creates values for the round-trip tests of encodings.
package structtest

import (
	"reflect"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

// NewFilled returns a value with every exported field set, so that a field that is added later is tested too.
// Each slice has an empty and a filled element.
func NewFilled[Value any]() Value {
	var value Value
	fillFields(reflect.ValueOf(&value).Elem())

	return value
}

func fillFields(value reflect.Value) {
	switch target := value.Addr().Interface().(type) {
	case *model.Amount:
		*target = model.ParseAmount("12.5")
		return
	case *time.Time:
		*target = time.Unix(1_800_000_000, 0).UTC()
		return
	}

	switch value.Kind() {
	case reflect.Struct:
		for _, field := range value.Fields() {
			if field.CanSet() {
				fillFields(field)
			}
		}
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fillFields(value.Elem())
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 2, 2))
		fillFields(value.Index(1))

		if value.Index(0).Kind() == reflect.Pointer {
			value.Index(0).Set(reflect.New(value.Type().Elem().Elem()))
		}
	case reflect.Map:
		element := reflect.New(value.Type().Elem()).Elem()
		fillFields(element)
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(reflect.ValueOf("DE"), element)
	case reflect.String:
		value.SetString("Süß")
	case reflect.Bool:
		value.SetBool(true)
	default:
		value.Set(reflect.ValueOf(7.3).Convert(value.Type()))
	}
}
