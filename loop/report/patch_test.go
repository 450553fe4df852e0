package report

import (
	"strings"
	"testing"
)

func TestALargeFileDoesNotHideTheNextOne(t *testing.T) {
	const lines = 50_000
	large := "diff --git a/big b/big\n@@ -0,0 +1 @@\n" + strings.Repeat("+a line\n", lines)
	patch := readPatch(large + "diff --git a/small b/small\n@@ -1 +1 @@\n-old\n+new\n")

	used := patch.shorten(maxPatch)

	big, small := patch.Files[0], patch.Files[1]
	if used > maxPatch || big.Added != lines || big.LeftOut == 0 {
		t.Errorf("kept %d bytes; the large file counts %d lines, and leaves out %d", used, big.Added, big.LeftOut)
	}
	if len(small.Lines) != 3 || small.LeftOut != 0 {
		t.Errorf("the small file is not whole: %+v", small)
	}
}
