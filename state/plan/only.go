package plan

import (
	"strings"
	"unicode"

	"oac-guard/state/hint"
)

// Only picks units: ids, ranges such as F1..F4 and prefixes such as F1 for F1.2, with commas between.
func (p *Plan) Only(selection string) (map[string]bool, error) {
	ids := indexIDs(p.Units)
	picked := map[string]bool{}
	for _, part := range splitIDs(selection) {
		found, ok := ids.find(part)
		if !ok {
			return nil, hint.Errorf("%q names no unit of the plan", part).
				Then("list the ids with `oac-guard plan check`; a range runs forwards, as in F1..F4")
		}
		for _, i := range found {
			picked[p.Units[i].ID] = true
		}
	}
	if len(picked) == 0 {
		return nil, hint.Errorf("no unit is selected").Then("name ids or ranges, as in F1..F4,F7")
	}
	return picked, nil
}

func splitIDs(list string) []string {
	list = strings.ReplaceAll(list, " .. ", "..")
	return strings.FieldsFunc(list, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;，、`*", r) })
}

var rangeMarks = strings.NewReplacer("–", "..", "…", "..")

// idIndex finds units by the names that people use for them.
type idIndex struct {
	exact map[string]int
	loose map[string][]int // lower-case ids and their prefixes
	ids   []string
}

func indexIDs(units []Unit) *idIndex {
	index := &idIndex{exact: make(map[string]int, len(units))}
	for i := range units {
		index.add(units[i].ID)
	}
	return index
}

func (x *idIndex) add(id string) {
	x.exact[id] = len(x.ids)
	x.ids = append(x.ids, id)
}

// findOne gives the position of the unit with that id, in any letter case.
func (x *idIndex) findOne(name string) (int, bool) {
	for _, i := range x.family(name) {
		if strings.EqualFold(x.ids[i], name) {
			return i, true
		}
	}
	return 0, false
}

// find gives the positions that an id, a prefix or a range stands for.
func (x *idIndex) find(name string) ([]int, bool) {
	if i, ok := x.exact[name]; ok {
		return []int{i}, true
	}
	if found := x.family(name); len(found) > 0 {
		return found, true
	}
	from, to, _ := strings.Cut(rangeMarks.Replace(name), "..")
	if strings.Count(name, "-") == 1 && to == "" {
		from, to, _ = strings.Cut(name, "-")
	}
	first := x.family(from)
	last := x.family(to)
	if len(first) == 0 || len(last) == 0 {
		return nil, false
	}
	var found []int
	for i := first[0]; i <= last[len(last)-1]; i++ {
		found = append(found, i)
	}
	return found, len(found) > 0
}

func (x *idIndex) family(name string) []int {
	if x.loose == nil {
		x.loose = map[string][]int{}
		for i, id := range x.ids {
			id = strings.ToLower(id)
			x.loose[id] = append(x.loose[id], i)
			for at, r := range id {
				if r == '.' {
					x.loose[id[:at]] = append(x.loose[id[:at]], i)
				}
			}
		}
	}
	return x.loose[strings.ToLower(name)]
}
