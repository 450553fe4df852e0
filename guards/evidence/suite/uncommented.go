package suite

// Uncommented is the text with its comments blanked. Offsets stay as they are.
func Uncommented(file, text string) string {
	_, uncommented := languageOf(file).blank(text)
	return uncommented
}
