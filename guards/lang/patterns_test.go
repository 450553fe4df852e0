package lang

import (
	"reflect"
	"testing"

	"oac-guard/guards/evidence/pattern"
)

// A pattern compiles on first use, so without this a mistake in a rare one would wait for a user to find it.
func TestEveryPatternCompiles(t *testing.T) {
	for _, language := range All() {
		t.Run(language.Name, func(*testing.T) { compileAll(reflect.ValueOf(*language)) })
	}
}

func compileAll(value reflect.Value) {
	if source, isPattern := value.Interface().(pattern.Lazy); isPattern {
		source.Re()
	}
	switch value.Kind() {
	case reflect.Struct:
		for _, field := range value.Fields() {
			compileAll(field)
		}
	case reflect.Slice:
		for _, item := range value.Seq2() {
			compileAll(item)
		}
	}
}
