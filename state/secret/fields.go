package secret

import (
	"os"
	"reflect"
	"slices"
	"sync"
)

// freeTexts name the fields that quote an agent, a program or a file. Commands, names and hashes must stay as they are.
var freeTexts = []string{"Message", "Output", "Summary", "Detail", "Blocked", "Request", "Subject", "Cause", "Failure", "Why", "What"}

var ownValues = sync.OnceValue(func() Values { return ValuesIn(os.Environ()) })

// MaskFields masks all that is or looks secret in the free texts below a pointer or a slice.
func MaskFields(value any) { maskBelow(reflect.ValueOf(value)) }

func maskBelow(value reflect.Value) {
	switch value.Kind() { //nolint:exhaustive // No other kind holds a field that can be set.
	case reflect.Pointer:
		maskBelow(value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			maskBelow(value.Index(i))
		}
	case reflect.Struct:
		for i := range value.NumField() {
			field := value.Field(i)
			if field.Kind() != reflect.String {
				maskBelow(field)
			} else if field.Len() > 0 && field.CanSet() && slices.Contains(freeTexts, value.Type().Field(i).Name) {
				maskText(field)
			}
		}
	}
}

// maskText writes only where it must, since the text may be shared with other goroutines.
func maskText(field reflect.Value) {
	if masked := MaskShapes(ownValues().MaskValues(field.String())); masked != field.String() {
		field.SetString(masked)
	}
}
