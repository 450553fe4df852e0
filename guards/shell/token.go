package shell

import "strings"

// A token is a name, a string or one punctuation mark, in Python, JavaScript, Ruby, Perl or PHP.
type token struct {
	text     string
	isString bool
}

// is reports whether the token is one of the names or marks in a list.
func (t token) is(list string) bool { return !t.isString && among(t.text, list) }

func (t token) isName() bool { return !t.isString && isNameByte(t.text[0]) }

// tokenize drops blanks, comments and the $ before a variable. A line's end is a token.
func tokenize(code string) []token {
	var tokens []token
	for code != "" {
		length := 1
		switch first := code[0]; {
		case first == ' ', first == '\t', first == '$':
		case first == '#', strings.HasPrefix(code, "//"):
			comment, _, _ := strings.Cut(code, "\n")
			length = len(comment)
		case first == '"', first == '\'', first == '`':
			var text string
			text, length = readString(code)
			tokens = append(tokens, token{text: text, isString: true})
		default:
			length = max(1, nameLength(code))
			tokens = append(tokens, token{text: code[:length]})
		}
		code = code[length:]
	}
	return tokens
}

// readString gives the value of the string that code starts with, and its length with the quotes.
func readString(code string) (text string, length int) {
	quote := code[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(code, triple) {
		quote = triple
	}
	end := len(quote)
	for ; end < len(code) && !strings.HasPrefix(code[end:], quote); end++ {
		if code[end] == '\\' && end+1 < len(code) {
			end++
		}
	}
	return decodeEscapes(code[len(quote):end]), min(len(code), end+len(quote))
}

func nameLength(code string) int {
	length := 0
	for length < len(code) && isNameByte(code[length]) {
		length++
	}
	return length
}

func isNameByte(b byte) bool {
	isLower := 'a' <= b && b <= 'z'
	isUpper := 'A' <= b && b <= 'Z'
	isLetter := isLower || isUpper
	isDigit := '0' <= b && b <= '9'
	return isLetter || isDigit || b == '_'
}
