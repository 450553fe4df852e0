package plan

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"oac-guard/state/cmdline"
	"oac-guard/state/plan/layout"
	"oac-guard/state/plan/outline"
	"oac-guard/state/short"
)

// readMarks works out whether a unit is done, and which boxes to tick once it is.
func (m *markdown) readMarks(e *entry, unit layout.Unit) {
	lines := m.layout.Lines
	first := &lines[unit.Start]
	if first.Box.Exists() && !first.Box.Ticked {
		e.marks = append(e.marks, tickOf(first.Box))
	}
	steps, firstOpen := 0, 0
	for i := unit.Start + 1; i < unit.End; i++ {
		if !m.isSubTask(unit, i) {
			continue
		}
		steps++
		if lines[i].Box.Ticked {
			continue
		}
		e.marks = append(e.marks, tickOf(lines[i].Box))
		if firstOpen == 0 {
			firstOpen = i
		}
	}
	// An open box over ticked details is still open, but Kiro ticks only the sub-tasks.
	stepsDecide := steps > 0 && (!first.Box.Exists() || m.Dialect == "kiro")
	e.Done = firstOpen == 0 && (first.Box.Ticked || stepsDecide)
	if first.Box.Ticked && firstOpen > 0 {
		message := fmt.Sprintf("%s is ticked, but %q under it is not, so it is still to do", e.ID, short.Text(lines[firstOpen].Text, 60))
		m.note(NoteOpenWork, e.at(lines[firstOpen].Number), message)
		return
	}
	if e.Done {
		return
	}
	if words := doneInWords(lines[unit.Start:unit.End], e.Title); words != "" {
		e.Done = true
		e.Inferred = append(e.Inferred, Inference{What: "done", From: short.Text(words, 100)})
	}
}

func tickOf(box outline.Box) edit { return edit{0, box.Start, box.End, "x"} }

// isSubTask reports whether a line inside a unit is a box that has to be ticked. Under a box, criteria are not.
func (m *markdown) isSubTask(unit layout.Unit, i int) bool {
	line := &m.layout.Lines[i]
	if !line.Box.Exists() || !line.Speaks() || line.Box.Optional {
		return false
	}
	if !m.layout.Lines[unit.Start].Box.Exists() {
		return true
	}
	role := m.layout.RoleAt[i]
	return role == m.layout.RoleAt[unit.Start] || useOf(role) != UseCriteria
}

const (
	doneSigns = "✅✔✓☑"
	doneWords = "done complete completed finished implemented shipped merged landed resolved fixed erledigt fertig abgeschlossen " +
		"umgesetzt terminé terminée fait hecho completado completada concluído concluída feito completato готово выполнено сделано " +
		"完成 已完成 完了 済 済み 実装済み 완료"
)

// doneInWords finds what says that a unit is done where no box does: "✅", "(done)", "~~struck out~~" or "Status: complete".
func doneInWords(lines []outline.Line, title string) string {
	const nearTheTop = 5
	if titleSaysDone(lines[0].Text, title) {
		return lines[0].Text
	}
	if layout.IsRow(&lines[0]) && slices.ContainsFunc(strings.Split(lines[0].Text, "|"), isDoneRemark) {
		return lines[0].Text
	}
	for _, line := range lines[1:min(len(lines), nearTheTop)] {
		key, value := outline.CutKey(line.Text)
		if line.Kind <= outline.Item && cmdline.Among(key, "Status STATUS Estado Statut Статус 状态 状態 상태") && isDoneRemark(value) {
			return line.Text
		}
	}
	return ""
}

func titleSaysDone(line, title string) bool {
	if startsWithSign(line) || startsWithSign(title) {
		return true
	}
	if struck := strings.Trim(title, "* "); strings.HasSuffix(struck, "~~") && strings.Index(line, "~~") <= strings.Index(line, struck) {
		return true
	}
	if opening, _, found := strings.Cut(title, "] "); found && strings.HasPrefix(opening, "[") && isDoneRemark(opening) {
		return true
	}
	if opening, _, found := strings.Cut(title, ": "); found && opening == strings.ToUpper(opening) && isDoneRemark(opening) {
		return true
	}
	for at, r := range title {
		if r >= 'a' && r <= 'z' {
			continue
		}
		setsApart := strings.ContainsRune("([（【—–"+doneSigns, r) || strings.HasPrefix(title[at:], " - ")
		if at > 0 && setsApart && endsWithDoneRemark(title[:at], title[at:]) {
			return true
		}
	}
	return false
}

// endsWithDoneRemark is false of "Show a ✅" and of "call close(done)", where the remark belongs to the sentence.
func endsWithDoneRemark(before, remark string) bool {
	words := strings.Fields(strings.ToLower(before))
	if len(words) == 0 || cmdline.Among(words[len(words)-1], "a an the as to with show shows print of and or") {
		return false
	}
	isCall := strings.ContainsAny(remark[:1], "([") && unicode.IsLetter(rune(before[len(before)-1])) && before[len(before)-1] < 0x80
	inCode := strings.Count(strings.TrimSuffix(before, "`"), "`")%2 == 1
	return !isCall && !inCode && isDoneRemark(remark)
}

func startsWithSign(text string) bool {
	for _, r := range strings.TrimLeft(text, "*_ ") {
		return strings.ContainsRune(doneSigns, r)
	}
	return false
}

// isDoneRemark reports whether a text says "done" and nothing more, but for a date or a remark in brackets.
func isDoneRemark(text string) bool {
	const longest = 80
	text = strings.TrimLeft(text, "([（【—–-*_` ")
	hasSign := startsWithSign(text)
	if len(text) > longest {
		return false
	}
	if at := strings.IndexAny(text, "(（—0123456789"); at >= 0 {
		text = text[:at]
	}
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 {
		return hasSign
	}
	if words[0] == "already" && len(words) > 1 {
		words = words[1:]
	}
	isAlone := len(words) == 1 || (len(words) == 2 && cmdline.Among(words[1], "on in pr commit"))
	if len(words) == 3 && words[1] == "in" {
		isAlone = text == strings.ToUpper(text) // "[FIXED IN MAIN]"
	}
	// "(fixed)" and "(merged)" may describe a size or a list, unless they are in capitals.
	isPlain := hasSign || !cmdline.Among(words[0], "fixed resolved merged") || strings.Contains(text, strings.ToUpper(words[0]))
	return isAlone && isPlain && cmdline.Among(words[0], doneWords)
}
