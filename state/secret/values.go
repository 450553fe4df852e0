package secret

import (
	"slices"
	"strconv"
	"strings"
)

// Masked stands where a secret was.
const Masked = "***"

// A shorter value, such as "password", is likely to be an ordinary word of other texts too.
const (
	shortestValue      = 12
	shortestMixedValue = 8
)

// Value is a secret's text, and the variable that holds it.
type Value struct{ Name, Text string }

// Values are secrets that are known by their text, the longest first.
type Values []Value

// ValuesIn takes the secrets from variables, each as NAME=value.
func ValuesIn(variables []string) (values Values) {
	for _, entry := range variables {
		name, value, _ := strings.Cut(entry, "=")
		for _, text := range secretParts(name, value) {
			values = append(values, Value{name, text})
			// Hosts print JSON.
			if escaped := escape(text); escaped != text {
				values = append(values, Value{name, escaped})
			}
		}
	}
	return values.With(nil)
}

// With adds more values, and has each text once.
func (v Values) With(more Values) Values {
	all := slices.Concat(v, more)
	slices.SortStableFunc(all, func(a, b Value) int {
		if len(a.Text) != len(b.Text) {
			return len(b.Text) - len(a.Text)
		}
		return strings.Compare(a.Text, b.Text)
	})
	return slices.CompactFunc(all, func(a, b Value) bool { return a.Text == b.Text })
}

func escape(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

// secretParts are those pieces of a value that give a secret away, and that no other text is likely to hold.
func secretParts(name, value string) (parts []string) {
	if len(value) < shortestMixedValue {
		return nil
	}
	if login := loginIn(name, value); login != "" {
		value = login
	} else if !isSecretName(name) || isPath(value) {
		return nil
	}
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		isArmour := strings.HasPrefix(line, "-----") && strings.Count(line, "-----") == 2
		if isDistinct(line) && !isArmour {
			parts = append(parts, line)
		}
	}
	return parts
}

func isPath(value string) bool {
	return namesFile(value) || strings.HasPrefix(value, "./") || strings.HasPrefix(value, "~/")
}

func isDistinct(text string) bool {
	if len(text) >= shortestValue {
		return true
	}
	return len(text) >= shortestMixedValue && slices.ContainsFunc([]byte(text), isDigit) && slices.ContainsFunc([]byte(text), isLetter)
}

// Find gives the first of the values that the text holds.
func (v Values) Find(text string) (Value, bool) {
	for _, value := range v {
		if strings.Contains(text, value.Text) {
			return value, true
		}
	}
	return Value{}, false
}

// Mask replaces what is surely a secret: these values, tokens of a well-known shape and private keys. It leaves JSON
// valid, and ordinary code and commands as they are.
func (v Values) Mask(text string) string { return maskTokens(maskKeys(v.MaskValues(text))) }

// MaskValues replaces only these values.
func (v Values) MaskValues(text string) string {
	for _, value := range v {
		text = strings.ReplaceAll(text, value.Text, Masked)
	}
	return text
}
