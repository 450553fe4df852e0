// Package cmdline owns the reading of one command's words: its flags, and the wrappers such as sudo and npx
// that stand before the program that really runs. It knows no shell grammar.
package cmdline

import "strings"

// Among reports whether word is in a list that has spaces between its words. Such lists cost nothing at start-up.
func Among(word, list string) bool {
	if word == "" || strings.IndexByte(word, ' ') >= 0 {
		return false
	}
	for from := 0; ; {
		found := strings.Index(list[from:], word)
		if found < 0 {
			return false
		}
		start := from + found
		end := start + len(word)
		startsWord := start == 0 || list[start-1] == ' '
		endsWord := end == len(list) || list[end] == ' '
		if startsWord && endsWord {
			return true
		}
		from = end
	}
}

// IsFlag reports whether a word is a flag. A lone "-" is an operand, and "--" ends the flags.
func IsFlag(word string) bool {
	return len(word) > 1 && word[0] == '-' && word != "--"
}

// IsSetting reports whether a word sets a variable, as in NAME=value.
func IsSetting(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && name != "" && !strings.ContainsAny(name, "/ ")
}

// Flag is one word that starts with a dash, read as getopt would read it.
type Flag struct {
	// Name is the flag that the value belongs to: "-n" in "-rn5", and "--to" in "--to=x". Else it is the whole word.
	Name  string
	Value string
	// Letters are the one-letter flags that take no value: "r" in "-rn5", and "rf" in "-rf".
	Letters string
	// TakesNext says that the value is the next word.
	TakesNext bool
}

// longestCluster bounds the letters that are read from one word.
const longestCluster = 16

// ReadFlag reads a word for which IsFlag holds. valued lists, with spaces between, the flags that take a value.
func ReadFlag(word, valued string) Flag {
	name, value, hasValue := strings.Cut(word, "=")
	if Among(name, valued) {
		if len(name) == 2 && word == name+"=" { // as in "cut -d="
			value = "="
		}
		return Flag{Name: name, Value: value, TakesNext: !hasValue}
	}
	isCluster := len(name) > 2 && name[1] != '-'
	if !isCluster {
		return Flag{Name: name, Value: value}
	}
	end := min(len(name), longestCluster)
	for i := 1; i < end; i++ {
		if letter := "-" + name[i:i+1]; Among(letter, valued) {
			return Flag{Name: letter, Value: word[i+1:], Letters: name[1:i], TakesNext: i+1 == len(word)}
		}
	}
	return Flag{Name: name, Value: value, Letters: name[1:end]}
}
