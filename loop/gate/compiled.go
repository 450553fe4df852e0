package gate

import (
	"io/fs"
	"os"

	"oac-guard/guards/lang"
)

// removeCompiled removes what runtimes have kept of some source files. Python takes a file of the same size and second
// for the same, and so would run the base's code for the candidate's.
func removeCompiled(dir string, sources []string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, source := range sources {
		compiled := lang.Of(source).Compiled
		if compiled == nil {
			continue
		}
		kept, _ := fs.Glob(root.FS(), compiled(source)) // A name that is no pattern is no module's.
		for _, file := range kept {
			if err := root.RemoveAll(file); err != nil {
				return err
			}
		}
	}
	return nil
}
