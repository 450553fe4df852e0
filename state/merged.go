package state

// Merged records that the run's work was brought into a branch of the owner's.
type Merged struct {
	Into string `json:"into"`
	// Commit is where that branch stood afterwards. It need not contain the tip: commits are made anew to be signed,
	// or to leave others out.
	Commit string `json:"commit"`
	// Tip and Branch are where the run's tip and its branch stood.
	Tip    string `json:"tip"`
	Branch string `json:"branch,omitempty"`
	// Units are the finished units whose work Commit has, from this merge or an earlier one.
	Units []string `json:"units,omitempty"`
}

// IsMerged reports whether the run has landed nothing since its last merge.
func (r *Run) IsMerged() bool { return r.Merged != nil && r.Merged.Tip == r.Tip }
